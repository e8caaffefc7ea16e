grammar_sources = [
  custom_target('grammar',
    input: 'grammar.y',
    output: ['grammar.tab.c', 'grammar.tab.h'],
    command: [find_program('bison'), '-Wall', '-Werror', '--defines=@OUTPUT1@', '--output=@OUTPUT0@',
              '@INPUT@']),
  custom_target('scanner',
    input: 'scanner.l',
    output: 'scanner.c',
    command: [find_program('flex'), '--outfile=@OUTPUT@', '@INPUT@']),
]

bison = find_program('bison')
grammar_file = files('grammar.y')

grammar_sources = [
  custom_target('grammar',
    input: grammar_file,
    output: ['grammar.tab.c', 'grammar.tab.h'],
    command: [bison, '--defines=@OUTPUT1@', '--output=@OUTPUT0@', '@INPUT@']),
  custom_target('scanner',
    input: 'scanner.l',
    output: 'scanner.c',
    command: [find_program('flex'), '--outfile=@OUTPUT@', '@INPUT@']),
]

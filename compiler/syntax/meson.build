compiler_sources += grammar_sources
compiler_sources += files('construct.c', 'errors.c', 'literal.c', 'parse.c', 'read.c', 'refine.c',
  'tree.c', 'unicode.c', 'unparse.c')
compiler_dependencies += dependency('libutf8proc')

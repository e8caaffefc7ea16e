compiler_sources += files('build.c', 'fold.c', 'ops.c', 'value.c')

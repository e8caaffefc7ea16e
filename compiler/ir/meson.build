compiler_sources += files('build.c', 'dump.c', 'fold.c', 'ops.c', 'value.c', 'verify.c')

compiler_sources += files('build.c', 'dump.c', 'flow.c', 'fold.c', 'interval.c', 'marks.c',
  'ops.c', 'value.c', 'verify.c')

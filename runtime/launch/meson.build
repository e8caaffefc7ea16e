runtime_sources += files('access.c', 'check.c', 'exact.c', 'fold.c', 'refuse.c', 'run.c')

compiler_sources += files('control.c', 'release.c', 'simplify.c', 'twins.c', 'unused.c')

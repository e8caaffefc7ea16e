compiler_sources += files('affine.c', 'footprint.c', 'races.c', 'segments.c')

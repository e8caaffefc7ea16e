compiler_sources += files('flushes.c', 'neighbours.c', 'pokes.c', 'rows.c', 'schedule.c', 'stages.c', 'uniformity.c')

compiler_sources += files('clamps.c', 'explain.c', 'explain_loops.c', 'flushes.c', 'neighbours.c', 'pokes.c', 'rows.c', 'schedule.c', 'stages.c', 'uniformity.c')

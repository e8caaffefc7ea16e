compiler_sources += files('clamps.c', 'explain.c', 'explain_loops.c', 'explain_ties.c', 'flushes.c', 'neighbours.c', 'pokes.c', 'rows.c', 'schedule.c', 'short_loops.c', 'stages.c', 'uniformity.c')

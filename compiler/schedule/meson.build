compiler_sources += files('neighbours.c', 'rows.c', 'schedule.c', 'stages.c', 'uniformity.c')

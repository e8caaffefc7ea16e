compiler_sources += files('rows.c', 'schedule.c', 'stages.c', 'uniformity.c')

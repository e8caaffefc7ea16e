runtime_sources += files('caches.c', 'field.c', 'job.c', 'plan.c', 'profile.c', 'queue.c', 'shifts.c',
  'rows.c', 'temporaries.c', 'tiles.c')

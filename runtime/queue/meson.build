runtime_sources += files('caches.c', 'field.c', 'job.c', 'plan.c', 'profile.c', 'queue.c', 'shifts.c', 'tiles.c')

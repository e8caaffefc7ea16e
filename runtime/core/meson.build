runtime_sources += files('array.c', 'boundary.c', 'box.c', 'buffer.c', 'context.c', 'layout.c',
  'overlap.c', 'stack.c', 'string.c', 'text.c', 'view.c')

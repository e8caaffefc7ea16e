compiler_sources += files('code.c', 'emit.c', 'exports.c', 'host.c', 'layout.c', 'names.c',
  'operation.c', 'printer.c', 'unit.c')

compiler_sources += files('code.c', 'layout.c', 'names.c', 'operation.c', 'printer.c', 'unit.c')

compiler_sources += files('arena.c', 'diagnostics.c', 'source.c', 'table.c', 'text.c', 'workspace.c')

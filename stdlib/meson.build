# The files that are compiled into stencilc, by their paths in this folder.
stdlib_files = files(
)

stdlib_source = custom_target('stdlib',
  input: stdlib_files,
  output: 'stdlib.c',
  command: [python, files('embed.py'), '@OUTPUT@', meson.current_source_dir(), stdlib_files])

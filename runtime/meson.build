runtime_includes = include_directories('include', '.')
runtime_sources = []

subdir('core')
subdir('io')
subdir('launch')
subdir('queue')

# Static, so that a program that uses it needs no search path at run time.
runtime_library = static_library('stencilc', runtime_sources,
  include_directories: runtime_includes,
  dependencies: libm,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: true)

install_headers('include/stencilc.h')
install_subdir('include/stencilc', install_dir: get_option('includedir'))

compiler_includes = include_directories('.')
compiler_sources = []
compiler_dependencies = [libm]

subdir('base')
subdir('ir')

compiler_library = static_library('compiler', compiler_sources,
  include_directories: compiler_includes,
  dependencies: compiler_dependencies)

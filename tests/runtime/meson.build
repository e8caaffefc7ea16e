runtime_test_support = static_library('runtime_test_support', 'support.c',
  include_directories: runtime_includes,
  dependencies: cmocka)

foreach name : ['allocation', 'array', 'boundary', 'box', 'error', 'format', 'overlap', 'process',
                'stream', 'string']
  wrapped = name == 'allocation' ? ['malloc', 'calloc', 'realloc', 'mmap', 'mmap64'] : []
  wrap_flags = []
  foreach function : wrapped
    wrap_flags += '-Wl,--wrap=' + function
  endforeach
  test(name,
    executable('test_' + name, name + '.c',
      include_directories: runtime_includes,
      link_with: [runtime_test_support, runtime_library],
      link_args: wrap_flags,
      dependencies: [cmocka, libm, dependency('threads')]),
    suite: 'runtime',
    env: test_environment)
endforeach

# ThreadSanitizer builds a runtime of its own, so once is enough.
foreach name : ['blocking', 'random'] + (sanitizers == 'none' ? ['threads'] : [])
  test(name, python, args: files('test_@0@.py'.format(name)), env: program_environment,
    depends: [stencilc, runtime_library], timeout: 600, suite: 'blocking')
endforeach

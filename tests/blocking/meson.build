# The sanitizers are slow, so they get one seed, and a new one.
blocking_environment = program_environment
if sanitizers != 'none'
  blocking_environment.set('STENCILC_SEEDS', '3:4')
endif

# ThreadSanitizer builds a runtime of its own, so once is enough.
foreach name : ['blocking', 'random'] + (sanitizers == 'none' ? ['threads'] : [])
  test(name, python, args: files('test_@0@.py'.format(name)), env: blocking_environment,
    depends: [stencilc, runtime_library], timeout: 600, suite: 'blocking')
endforeach

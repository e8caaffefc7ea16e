test('bench', python, args: files('test_bench.py'), env: program_environment,
  depends: [stencilc, runtime_library], timeout: 300, suite: 'bench')

foreach name : ['types', 'kernels_only', 'from_c']
  test('inference_' + name, python, args: files('test_' + name + '.py'), env: program_environment,
    depends: [stencilc, runtime_library], timeout: 600, suite: 'inference')
endforeach

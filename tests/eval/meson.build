foreach name : ['control_flow', 'limits', 'small_values', 'specialisation', 'untidy']
  test('eval_' + name, python, args: files('test_' + name + '.py'), env: program_environment,
    depends: [stencilc, runtime_library], timeout: 600, suite: 'eval')
endforeach

test('fusion', python, args: files('test_fusion.py'), env: test_environment, depends: stencilc,
  suite: 'programs')

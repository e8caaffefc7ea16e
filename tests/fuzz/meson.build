# Built only on request, and only clang can link it.
executable('front_end', 'front_end.c',
  dependencies: compiler,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false)

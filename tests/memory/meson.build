test(
  'memory',
  executable(
    'clvideo-memory-tests',
    'pool_test.cpp',
    'repack_test.cpp',
    dependencies: [internals_dep, support_dep],
    override_options: ['optimization=0'],
  ),
  env: test_environment,
  protocol: 'gtest',
  suite: 'memory',
)

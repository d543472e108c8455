test(
  'plan',
  executable(
    'clvideo-plan-tests',
    'plans_test.cpp',
    'zones_test.cpp',
    dependencies: [internals_dep, support_dep],
    override_options: ['optimization=0'],
  ),
  protocol: 'gtest',
)

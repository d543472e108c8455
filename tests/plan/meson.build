test(
  'plan',
  executable(
    'clvideo-plan-tests',
    'box_memory_test.cpp',
    'box_tree_test.cpp',
    'plans_test.cpp',
    'printed_plans_test.cpp',
    'schedule_test.cpp',
    'timeline_test.cpp',
    'weights_test.cpp',
    'zones_test.cpp',
    dependencies: [internals_dep, support_dep],
    override_options: ['optimization=0'],
  ),
  protocol: 'gtest',
)

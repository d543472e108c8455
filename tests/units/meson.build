# These reach what the library does not export.
unit_tests = executable(
  'clvideo-unit-tests',
  'compute/decimate_test.cpp',
  'compute/device_choice_test.cpp',
  'compute/downloads_test.cpp',
  'compute/host_copy_test.cpp',
  'compute/kernel_choice_test.cpp',
  'compute/no_memory_test.cpp',
  'compute/pocl_cache_test.cpp',
  'compute/submission_thread_test.cpp',
  'compute/table_packer_test.cpp',
  'compute/tiling_test.cpp',
  'compute/workers_test.cpp',
  'elements/routing_test.cpp',
  'elements/several_frames_test.cpp',
  'memory/pool_test.cpp',
  'memory/repack_test.cpp',
  'plan/plans_test.cpp',
  'plan/printed_plans_test.cpp',
  'plan/schedule_test.cpp',
  'shapes/zones_test.cpp',
  'tables/lut_test.cpp',
  'tables/weights_test.cpp',
  'tracking/box_memory_test.cpp',
  'tracking/box_tree_test.cpp',
  'tracking/timeline_test.cpp',
  dependencies: [internals_dep, support_dep],
  override_options: test_options,
)
test('units', unit_tests, env: test_environment, protocol: 'gtest', suite: 'units', timeout: 600)

executable(
  'clvideo-write-programs',
  'compute/write_programs.cpp',
  dependencies: internals_dep,
  override_options: test_options,
)

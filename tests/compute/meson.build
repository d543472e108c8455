test(
  'compute',
  executable(
    'clvideo-compute-tests',
    'device_choice_test.cpp',
    'downloads_test.cpp',
    'host_copy_test.cpp',
    'kernel_choice_test.cpp',
    'no_memory_test.cpp',
    'pocl_cache_test.cpp',
    'submission_thread_test.cpp',
    'table_packer_test.cpp',
    'tiling_test.cpp',
    'workers_test.cpp',
    dependencies: [internals_dep, support_dep],
    override_options: ['optimization=0'],
  ),
  env: test_environment,
  protocol: 'gtest',
)

executable(
  'clvideo-write-programs',
  'write_programs.cpp',
  dependencies: internals_dep,
  override_options: ['optimization=0'],
)

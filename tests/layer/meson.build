# Name its file in OPENCL_LAYERS. pose.hpp describes CLVIDEO_LAYER_POSE.
test_layer = shared_module(
  'clvideo-test-layer',
  'census.cpp',
  'entry.cpp',
  'external_memory.cpp',
  'faults.cpp',
  'guarded_pages.cpp',
  'host_pointers.cpp',
  'late_reads.cpp',
  'pose.cpp',
  'posed_compiler.cpp',
  'posing.cpp',
  'svm_checker.cpp',
  'usm_checker.cpp',
  dependencies: [
    dependency('OpenCL').partial_dependency(compile_args: true, includes: true),
    dependency('threads'),
  ],
  gnu_symbol_visibility: 'hidden',
  override_options: test_options,
)

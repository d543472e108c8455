mock_nvidia = shared_library('nvidia-opencl', 'mock_nvidia.c', soversion: '1')
lazy_layer = shared_module('lazy-layer', 'lazy_layer.c', dependencies: dependency('OpenCL').partial_dependency(compile_args: true))

test(
  'gst-clvideo-info',
  find_program('python3'),
  args: [files('info_test.py'), info_tool, mock_nvidia, lazy_layer],
  env: test_environment,
  suite: 'tools',
  timeout: 240,
)

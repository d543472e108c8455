# Not under NVIDIA's name: meson puts this folder on LD_LIBRARY_PATH, ahead of a real driver.
mock_nvidia = shared_module('mock-nvidia', 'mock_nvidia.c')
lazy_layer = shared_module(
  'lazy-layer',
  'lazy_layer.c',
  dependencies: dependency('OpenCL').partial_dependency(compile_args: true),
)

test(
  'gst-clvideo-info',
  find_program('python3'),
  args: [files('info_test.py'), info_tool, mock_nvidia, lazy_layer],
  env: test_environment,
  suite: 'tools',
  timeout: 240,
)

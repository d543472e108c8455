# Not under NVIDIA's name: meson puts this folder on LD_LIBRARY_PATH, ahead of a real driver.
mock_nvidia = shared_module('mock-nvidia', 'mock_nvidia.c')
faulty_layer = shared_module(
  'faulty-layer',
  'faulty_layer.c',
  dependencies: dependency('OpenCL').partial_dependency(compile_args: true),
)

features = (cuda.found() ? ['cuda'] : []) + (is_variable('analytics') and analytics.found() ? ['analytics'] : [])
features += opencv.found() ? ['yunet'] : []
foreach name : ['info', 'driver_advice', 'plugin_search', 'self_test']
  test(
    'gst-clvideo-info ' + name,
    find_program('python3'),
    args: [files(name + '_test.py'), info_tool, plugin, mock_nvidia, faulty_layer],
    env: test_environment + {'CLVIDEO_FEATURES': ' '.join(features)},
    suite: 'tools',
    timeout: 400,
  )
endforeach

test(
  'install-dependencies',
  files('dependencies-test.sh'),
  args: files('../../scripts/install-dependencies'),
  suite: 'tools',
)

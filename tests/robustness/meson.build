robustness_program = executable(
  'clvideo-robustness',
  'bad_input_test.cpp',
  'builds_test.cpp',
  'checked_stream.cpp',
  'command_line_test.cpp',
  'drivers_test.cpp',
  'economy_test.cpp',
  'errors_test.cpp',
  'faults_test.cpp',
  'host_pointers_test.cpp',
  'installation_test.cpp',
  'kernel_names_test.cpp',
  'layer_test.cpp',
  'lifetime_test.cpp',
  'many_streams_test.cpp',
  'poses_test.cpp',
  'privacy_test.cpp',
  'producers_test.cpp',
  'rusticl_test.cpp',
  'scene.cpp',
  'sharing_test.cpp',
  'stopping_test.cpp',
  'streams_test.cpp',
  dependencies: [
    support_dep,
    clvideo_dep,
    dependency('dl'),
    dependency('gio-2.0'),
    dependency('gstreamer-allocators-1.0'),
    dependency('threads'),
  ],
  override_options: ['optimization=0'],
)

robustness_groups = {
  # The long sweeps leave out two poses, to keep CI short.
  'faults': 'Faults.*:ColdStart.*-Faults.AnyC*/integrated_opencl12:Faults.AnyC*/discrete_no_images',
  'others': '-Faults.*:ColdStart.*',
}
foreach name, filter : robustness_groups
  test(
    name,
    robustness_program,
    args: '--gtest_filter=' + filter,
    suite: 'robustness',
    protocol: 'gtest',
    env: test_environment + {'OPENCL_LAYERS': test_layer.full_path()},
    depends: [plugin, test_layer],
    timeout: 600,
  )
endforeach

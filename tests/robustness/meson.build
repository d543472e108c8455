robustness_program = executable(
  'clvideo-robustness',
  'failures/bad_input_test.cpp',
  'streams/broadcast_test.cpp',
  'drivers/builds_test.cpp',
  'checked_stream.cpp',
  'failures/command_line_test.cpp',
  'drivers/drivers_test.cpp',
  'drivers/economy_test.cpp',
  'failures/errors_test.cpp',
  'failures/faults_test.cpp',
  'drivers/host_pointers_test.cpp',
  'failures/installation_test.cpp',
  'drivers/kernel_names_test.cpp',
  'drivers/layer_test.cpp',
  'streams/lifetime_test.cpp',
  'streams/many_streams_test.cpp',
  'drivers/poses_test.cpp',
  'streams/privacy_test.cpp',
  'streams/producers_test.cpp',
  'drivers/rusticl_test.cpp',
  'scene.cpp',
  'streams/sharing_test.cpp',
  'streams/stopping_test.cpp',
  'streams/streams_test.cpp',
  dependencies: [
    support_dep,
    clvideo_dep,
    dependency('dl'),
    dependency('gio-2.0'),
    dependency('gstreamer-allocators-1.0'),
    dependency('threads'),
  ],
  override_options: test_options,
)

robustness_groups = {
  # The long sweeps leave out two poses, to keep CI short.
  'faults': 'Faults.*:BroadcastFaults.*:ColdStart.*-Faults.AnyC*/integrated_opencl12:Faults.AnyC*/discrete_no_images',
  'others': '-Faults.*:BroadcastFaults.*:ColdStart.*',
}
foreach name, filter : robustness_groups
  test(
    name,
    robustness_program,
    args: '--gtest_filter=' + filter,
    suite: ['robustness', 'slow'],
    protocol: 'gtest',
    env: test_environment + {'OPENCL_LAYERS': test_layer.full_path()},
    depends: [plugin, test_layer],
    timeout: 600,
  )
endforeach

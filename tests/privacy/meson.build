privacy_tests = executable(
  'clvideo-privacy-tests',
  'branches_test.cpp',
  'clredact_test.cpp',
  'clregions_test.cpp',
  'faces_test.cpp',
  'promise_test.cpp',
  'stage.cpp',
  cpp_args: '-DROOT="@0@"'.format(meson.project_source_root()),
  dependencies: support_dep,
  override_options: test_options,
)
foreach name, filter : {'promise': 'Promise.*', 'detections': '-Promise.*'}
  test(
    name,
    privacy_tests,
    args: '--gtest_filter=' + filter,
    env: test_environment,
    depends: plugins,
    protocol: 'gtest',
    suite: 'privacy',
    timeout: 900,
  )
endforeach

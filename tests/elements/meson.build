element_tests = executable(
  'clvideo-element-tests',
  'blur_test.cpp',
  'formats_test.cpp',
  'frames_test.cpp',
  'interlace_test.cpp',
  'metas_test.cpp',
  'negotiation_test.cpp',
  'regions_test.cpp',
  'scale_test.cpp',
  dependencies: [support_dep, dependency('gstreamer-base-1.0'), dependency('gstreamer-controller-1.0')],
  override_options: ['optimization=0'],
)

# Two halves, so that two cores compile kernels at once.
foreach name, filter : {'formats': '*Formats.*', 'the rest': '-*Formats.*'}
  test(
    'elements: ' + name,
    element_tests,
    args: '--gtest_filter=' + filter,
    env: test_environment,
    depends: plugin,
    protocol: 'gtest',
    suite: 'elements',
    priority: 10,
    timeout: 900,
  )
endforeach

# Links the shared library, as an application does, and reaches the elements through the plugin.
api_tests = executable(
  'api-tests',
  'access_test.cpp',
  'application.cpp',
  'context_test.cpp',
  'frame_test.cpp',
  'surface_test.cpp',
  'tensors_test.cpp',
  dependencies: [support_dep, clvideo_dep, dependency('dl')],
  override_options: test_options,
)
test(
  'library',
  api_tests,
  env: test_environment + {'CLVIDEO_SURFACE': meson.current_source_dir() / 'surface.txt'},
  depends: plugin,
  suite: 'api',
  timeout: 300,
)

strict = ['-pedantic-errors']
headers_test = executable(
  'headers-test',
  'header_c11.c',
  'header_cpp17.cpp',
  c_args: strict,
  cpp_args: strict,
  dependencies: clvideo_dep,
  override_options: ['c_std=c11', 'cpp_std=c++17'],
)
no_plugins = {
  'GST_PLUGIN_PATH': '',
  'GST_PLUGIN_PATH_1_0': '',
  'GST_PLUGIN_SYSTEM_PATH_1_0': '',
  'GST_REGISTRY_1_0': meson.current_build_dir() / 'no-plugins.bin',
}
test('headers', headers_test, env: test_environment + no_plugins, suite: 'api')

# A sanitizer adds symbols of its own.
if get_option('default_library') == 'shared' and get_option('b_sanitize') == 'none'
  test(
    'exports',
    find_program('exports-test.sh'),
    args: [files('../../include/gst/clvideo/clvideo.h'), clvideo_library, plugin],
    suite: 'api',
  )
endif

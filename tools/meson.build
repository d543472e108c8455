places = configuration_data()
places.set_quoted('BINDIR', get_option('prefix') / get_option('bindir'))
places.set_quoted('LIBDIR', get_option('prefix') / get_option('libdir'))
places.set10('HAS_PLUGIN_FILE', get_option('default_library') != 'static')
places_source = configure_file(input: 'places.c.in', output: 'places.c', configuration: places)

info_tool = executable(
  'gst-clvideo-info',
  'child.cpp',
  'circumstances.cpp',
  'gpus.cpp',
  'main.cpp',
  'plugin_search.cpp',
  'report.cpp',
  'self_test/checks.cpp',
  'self_test/comparison.cpp',
  'self_test/exact.cpp',
  'self_test/lone_element.cpp',
  'self_test/self_test.cpp',
  'survey.cpp',
  'trials.cpp',
  places_source,
  cpp_args: '-DVERSION="@0@"'.format(meson.project_version()),
  dependencies: internals_dep,
  install: true,
)
meson.override_find_program('gst-clvideo-info', info_tool)

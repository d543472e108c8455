info_tool = executable(
  'gst-clvideo-info',
  'main.cpp',
  'report.cpp',
  'survey.cpp',
  'trials.cpp',
  cpp_args: '-DVERSION="@0@"'.format(meson.project_version()),
  dependencies: internals_dep,
  install: true,
)
meson.override_find_program('gst-clvideo-info', info_tool)

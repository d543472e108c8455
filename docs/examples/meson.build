app = dependency('gstreamer-app-1.0', required: examples_option)
if app.found()
  examples += {
    'push-pull': executable(
      'push-pull',
      'push_pull.cpp',
      dependencies: [clvideo_dep, app, dependency('threads')],
      override_options: ['cpp_std=c++17'],
    ),
    'own-kernel': executable('own-kernel', 'own_kernel.c', dependencies: [clvideo_dep, app]),
  }
endif

recipe_programs = [
  executable('redact', 'redact.c', dependencies: public_dependencies),
  executable(
    'pan-and-zoom',
    'pan_and_zoom.c',
    dependencies: [public_dependencies, dependency('gstreamer-controller-1.0')],
  ),
]
recipe_directory = meson.current_build_dir()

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

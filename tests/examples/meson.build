example_environment = test_environment + {'G_DEBUG': 'fatal-criticals'}

foreach name, example : examples
  test(name, example, env: example_environment, depends: plugin, suite: 'examples', timeout: 120)
endforeach

# Python cannot load a plugin that was built with a sanitizer.
if examples_option.allowed() and get_option('b_sanitize') == 'none'
  # Distributions install PyGObject for their own Python, which need not be the first on PATH.
  has_gstreamer = 'import numpy, gi; gi.require_version("Gst", "1.0")'
  python_with_gi = disabler()
  foreach name : ['python3', '/usr/bin/python3']
    candidate = find_program(name, required: false)
    if candidate.found() and run_command(candidate, '-c', has_gstreamer, check: false).returncode() == 0
      python_with_gi = candidate
      break
    endif
  endforeach
  examples_option.require(
    not is_disabler(python_with_gi),
    error_message: 'install python3-gi, python3-numpy and gir1.2-gst-plugins-base-1.0 for the Python examples',
  )
  test(
    'blur-frames',
    python_with_gi,
    args: files('../../docs/examples/blur_frames.py'),
    env: example_environment,
    depends: plugin,
    suite: 'examples',
    timeout: 120,
  )
  test(
    'ffmpeg-oracle',
    python_with_gi,
    args: files('ffmpeg_oracle_test.py'),
    env: example_environment,
    depends: plugin,
    suite: ['examples', 'slow'],
    timeout: 300,
  )
  test(
    'python module',
    python_with_gi,
    args: ['-B', files('../python/module_test.py')],
    env: example_environment + {'PYTHONPATH': meson.project_source_root() / 'python'},
    depends: [plugin, clvideo_library],
    suite: 'examples',
    timeout: 300,
  )
  test(
    'resize-table',
    python_with_gi,
    args: files('resize_table_test.py'),
    env: example_environment,
    depends: plugin,
    suite: 'examples',
    timeout: 120,
  )
endif

if is_variable('python_with_gi') and is_variable('support_dep')
  test(
    'recipes',
    executable(
      'clvideo-recipe-tests',
      'any_file_test.cpp',
      'detectors_test.cpp',
      'files.cpp',
      'footage_test.cpp',
      'pictures.cpp',
      'recipes_test.cpp',
      cpp_args: [
        '-DROOT="@0@"'.format(meson.project_source_root()),
        '-DPYTHON="@0@"'.format(python_with_gi.full_path()),
        '-DPROGRAMS="@0@"'.format(recipe_directory),
      ],
      dependencies: support_dep,
      override_options: test_options,
    ),
    env: example_environment,
    depends: [plugins, recipe_programs],
    protocol: 'gtest',
    suite: ['examples', 'slow'],
    timeout: 600,
  )
endif

test_includes = [private_includes, include_directories('.')]

# GoogleTest's headers take longer to compile than most of these files do.
test_options = ['optimization=0', 'unity=on', 'unity_size=100']

# Drivers: PoCL, or the machine's own if it has a GPU.
test_environment = {
  'GST_PLUGIN_PATH': plugin_directory,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'POCL_SIGFPE_HANDLER': '0',
}

if not get_option('benchmarks').disabled()
  subdir('benchmark')
  subdir('soak')
endif

if not get_option('tests').disabled()
  subdir('layer')
endif

gtest = dependency('gtest', required: get_option('tests'))
gmock = dependency('gmock', required: get_option('tests'))
harness = dependency('gstreamer-check-1.0', required: get_option('tests'))

if gtest.found() and gmock.found() and harness.found()
  test_dependencies = public_dependencies + [gtest, gmock, harness]
  support = static_library(
    'support',
    'support/accuracy.cpp',
    'support/buffers.cpp',
    'support/clips.cpp',
    'support/cube.cpp',
    'support/harness.cpp',
    'support/image.cpp',
    'support/main.cpp',
    'support/merger.cpp',
    'support/mixing.cpp',
    'support/reference.cpp',
    'support/reference_fields.cpp',
    'support/reference_light.cpp',
    'support/reference_regions.cpp',
    'support/tensors.cpp',
    include_directories: test_includes,
    dependencies: test_dependencies,
    # The references take several times as long with a sanitizer.
    override_options: ['optimization=1', 'unity=on', 'unity_size=100', 'b_sanitize=none'],
  )
  # Brings main(), which calls gst_init().
  support_dep = declare_dependency(
    link_with: support,
    include_directories: test_includes,
    dependencies: test_dependencies,
  )
  subdir('units')
  subdir('api')
  subdir('elements')
  subdir('privacy')
  subdir('robustness')
  if cuda.found()
    subdir('cuda')
  endif
endif

if get_option('tests').allowed()
  subdir('examples')
  if has_command and is_variable('python_with_gi')
    subdir('command')
  endif
  subdir('tools')
  test('tiers', files('tiers-test.sh'), args: meson.project_source_root() / 'plugin')
endif

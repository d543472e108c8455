soak_program = executable(
  'clvideo-soak',
  'footprint.cpp',
  'main.cpp',
  'stamped_stream.cpp',
  include_directories: test_includes,
  dependencies: public_dependencies,
  override_options: ['optimization=1'],
)
test(
  'short soak',
  soak_program,
  args: ['--frames=5000', '--caps-changes=50', '--restarts=20', '--frames-only'],
  env: test_environment,
  depends: plugin,
  suite: 'slow',
  timeout: 300,
)

benchmark_program = executable(
  'clvideo-benchmark',
  'cases.cpp',
  'copy_limit.cpp',
  'decoding.cpp',
  'feeder.cpp',
  'ffmpeg.cpp',
  'main.cpp',
  'measure.cpp',
  'redaction.cpp',
  'report.cpp',
  'resident.cpp',
  '../support/clips.cpp',
  include_directories: test_includes,
  dependencies: [clvideo_dep, dependency('threads'), dependency('dl')],
  override_options: ['optimization=1'],
)
benchmark('benchmark', benchmark_program, env: test_environment, depends: plugin, timeout: 0)
test(
  'benchmark runs',
  benchmark_program,
  args: ['--only=^scale-nv12-4k-720/(copy-only|buffer|videoscale-all)|^small-led-faces-300/|^device-copy|^resident-letterbox-nv12-rgb/auto$', '--seconds=0.01'],
  env: test_environment,
  depends: plugin,
  suite: 'slow',
  timeout: 300,
)

element_tests = executable(
  'clvideo-element-tests',
  'common/accuracy_test.cpp',
  'common/aftermath_test.cpp',
  analytics.found() ? 'clblur/analytics_test.cpp' : 'clblur/no_analytics_test.cpp',
  'clblur/blur_test.cpp',
  'clcompositor/compositor_test.cpp',
  'cldeinterlace/deinterlace_test.cpp',
  'cltensor/tensor_test.cpp',
  'common/formats_test.cpp',
  'common/frames_test.cpp',
  'clscale/framing_test.cpp',
  'clscale/grading_test.cpp',
  'common/h264_test.cpp',
  'common/interlace_test.cpp',
  'common/kernels_test.cpp',
  'clscale/colorimetry_test.cpp',
  'clblur/masks_test.cpp',
  'common/metas_test.cpp',
  'common/negotiation_test.cpp',
  'common/neighbours_test.cpp',
  'overlays/overlay_test.cpp',
  'clblur/redaction_test.cpp',
  'clblur/regions_test.cpp',
  'clscale/scale_test.cpp',
  'clblur/state_test.cpp',
  'clscale/tone_map_test.cpp',
  dependencies: [
    support_dep,
    analytics,
    dependency('gstreamer-base-1.0'),
    dependency('gstreamer-controller-1.0'),
  ],
  override_options: test_options,
)

# PoCL's optimiser takes long over images, for which it only stands in for a GPU.
unoptimised = {'POCL_EXTRA_BUILD_FLAGS': '-cl-opt-disable'}

# In parts, so that several cores compile kernels at once.
foreach part : [
  ['images', 'other-paths', '*/image-*H264.*', unoptimised],
  ['formats', 'elements', '*Formats.*-*/image:*/buffer', {}],
  ['the rest', 'elements', '-*Formats.*:*H264.*:Overlays.*:*/image:*/buffer', {}],
  ['overlays', 'overlays', 'Overlays.*', {}],
  ['buffers', 'other-paths', '*/buffer-*H264.*', {}],
  ['H.264', 'decoding', '*H264.*', {}],
]
  test(
    part[0],
    element_tests,
    args: '--gtest_filter=' + part[2],
    env: test_environment + part[3],
    depends: plugin,
    protocol: 'gtest',
    suite: part[1],
    priority: 10,
    timeout: 900,
  )
endforeach

# Neither rusticl nor Oclgrind has SVM. A pose decides which shape of kernel runs.
kernels = '*Kernels.*/image:*Kernels.*/buffer'
# These take buffers on rusticl, where images make them four times as slow.
many_sizes = '*Scale.Seeded*/@0@:*Scale.Extreme*/@0@'
foreach run : [
  ['rusticl', '', kernels + ':*Scale.*/image:*Blur.*/buffer:*Regions.*/buffer:' + many_sizes.format('buffer') + '-*Flat*:*LinearLight*:*Transparent*:*WholeRange*:*Kernels.Scale/image:*Kernels.Background/image:' + many_sizes.format('image')],
  ['pocl', 'discrete', '*Kernels.*/buffer:*Scale.Seeded*/buffer'],
  ['oclgrind', '', kernels],
  ['oclgrind', 'cpu', kernels],
]
  pose = run[1] == '' ? {} : {'OPENCL_LAYERS': test_layer.full_path(), 'CLVIDEO_LAYER_POSE': run[1]}
  test(
    run[0] + (run[1] == '' ? '' : ' as ' + run[1]),
    files('on-runtime.sh'),
    args: [run[0], element_tests, '--gtest_filter=' + run[2]],
    env: test_environment + pose,
    depends: [plugin, test_layer],
    suite: ['runtimes', 'slow'],
    timeout: 900,
  )
endforeach
test(
  'oclgrind decimating',
  files('on-runtime.sh'),
  args: ['oclgrind', unit_tests, '--gtest_filter=*Decimate.Takes*/buffer'],
  env: test_environment + {'OPENCL_LAYERS': test_layer.full_path(), 'CLVIDEO_LAYER_POSE': 'cpu'},
  depends: test_layer,
  suite: ['runtimes', 'slow'],
  timeout: 900,
)

project(
  'clvideo',
  'c',
  'cpp',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['buildtype=release', 'c_std=c11', 'cpp_std=c++20', 'warning_level=2'],
)

# Designated initialisers leave the rest at their defaults, on purpose.
add_project_arguments('-Wno-missing-field-initializers', '-DG_DISABLE_CAST_CHECKS', language: ['c', 'cpp'])
# GCC notes an ABI change of 2011 wherever an OpenCL vector is passed by value.
add_project_arguments(meson.get_compiler('cpp').get_supported_arguments('-Wno-psabi'), language: 'cpp')

gstreamer = '>= 1.22'
public_dependencies = [
  dependency('gstreamer-1.0', version: gstreamer),
  dependency('gstreamer-video-1.0', version: gstreamer),
  dependency('OpenCL'),
]
meson.get_compiler('cpp').has_header('CL/opencl.hpp', dependencies: public_dependencies, required: true)
dependencies = public_dependencies + [
  dependency('gstreamer-base-1.0', version: gstreamer),
  dependency('threads'),
  dependency('dl'),
]

# libgstcuda opens NVIDIA's driver at run time, but its headers include the toolkit's.
toolkit_headers = declare_dependency(
  compile_args: get_option('toolkit_include_dir') == '' ? [] : ['-isystem', get_option('toolkit_include_dir')],
)
cuda_option = get_option('cuda').require(
  meson.get_compiler('cpp').has_header('cuda.h', dependencies: toolkit_headers)
  and meson.get_compiler('cpp').check_header('cudaGL.h', prefix: '#include <cuda.h>', dependencies: toolkit_headers),
  error_message: 'cuda.h or cudaGL.h is missing. Set toolkit_include_dir to the folder that holds them, and install libgl-dev.',
)
cuda = dependency('gstreamer-cuda-1.0', version: '>= 1.24', required: cuda_option)
if cuda.found()
  dependencies += [cuda, toolkit_headers]
  add_project_arguments('-DCLVIDEO_HAS_CUDA', language: 'cpp')
endif
summary('CUDA memory', cuda.found(), bool_yn: true)

analytics = dependency('gstreamer-analytics-1.0', version: '>= 1.24', required: get_option('analytics'))
if analytics.found()
  dependencies += analytics
  add_project_arguments('-DCLVIDEO_HAS_ANALYTICS', language: 'cpp')
endif
summary('GstAnalytics', analytics.found(), bool_yn: true)

# Debian has opencv4.pc only in a package that brings every module, so the two are found by name.
opencv_headers = ['-isystem', get_option('opencv_include_dir')]
opencv = meson.get_compiler('cpp').find_library(
  'opencv_dnn',
  has_headers: 'opencv2/dnn/version.hpp',
  header_args: opencv_headers,
  required: get_option('yunet'),
)
if opencv.found()
  opencv = declare_dependency(
    dependencies: [opencv, meson.get_compiler('cpp').find_library('opencv_core')],
    compile_args: opencv_headers,
  )
  add_project_arguments('-DCLVIDEO_HAS_YUNET', language: 'cpp')
endif
summary('Face detector', opencv.found(), bool_yn: true)

public_includes = include_directories('include')
private_includes = [public_includes, include_directories('.', 'plugin')]
is_wheel = get_option('wheel')

subdir('kernels')
subdir('plugin')
if not meson.is_subproject() or get_option('python').enabled()
  subdir('python')
endif
if is_wheel
  subdir_done()
endif

install_headers(
  'include/gst/clvideo/clvideo.h',
  'include/gst/clvideo/clvideo.hpp',
  subdir: 'gstreamer-1.0/gst/clvideo',
)
subdir('tools')
subdir('command')

# A project that embeds this one gets the rest only by asking for it.
examples_option = get_option('examples').disable_auto_if(meson.is_subproject())
examples = {}
subdir('docs/examples')
if not meson.is_subproject() or get_option('tests').enabled() or get_option('benchmarks').enabled()
  subdir('tests')
endif

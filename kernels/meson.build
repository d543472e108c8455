fs = import('fs')

lookups = []
foreach file : [
  'arguments.h',
  'background.cl',
  'blend.cl',
  'color.cl',
  'convert_color.cl',
  'copy.cl',
  'cover.cl',
  'coverage.cl',
  'curve.cl',
  'decimate_cpu.cl',
  'decode_resample.cl',
  'deinterlace.cl',
  'launch.cl',
  'line_cpu.cl',
  'line_gpu.cl',
  'lut.cl',
  'pack.cl',
  'patch.cl',
  'pixel.cl',
  'probe.cl',
  'quad_gpu.cl',
  'read.cl',
  'resample_cpu.cl',
  'resample_gpu.cl',
  'round.cl',
  'run_cpu.cl',
  'run_gpu.cl',
  'sample.cl',
  'slide.cl',
  'tile.cl',
  'tile_gpu.cl',
  'weigh.cl',
]
  lookups += '  if (file == "' + file + '") return R"opencl(' + fs.read(file) + ')opencl";'
endforeach

kernel_sources = configure_file(
  input: 'sources.cpp.in',
  output: 'sources.cpp',
  configuration: {'LOOKUPS': '\n'.join(lookups)},
)

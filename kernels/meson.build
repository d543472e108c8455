fs = import('fs')

lookups = []
foreach file : [
  'arguments.h',
  'blend.cl',
  'composite.cl',
  'copy.cl',
  'fill.cl',
  'mix.cl',
  'pack.cl',
  'patch.cl',
  'read.cl',
  'resample_cpu.cl',
  'resample_gpu.cl',
  'tile.cl',
  'write.cl',
]
  lookups += '  if (file == "' + file + '") return R"opencl(' + fs.read(file) + ')opencl";'
endforeach

kernel_sources = configure_file(
  input: 'sources.cpp.in',
  output: 'sources.cpp',
  configuration: {'LOOKUPS': '\n'.join(lookups)},
)

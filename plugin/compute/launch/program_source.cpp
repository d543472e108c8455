#include "compute/launch/program_source.hpp"

#include <vector>

#include "base/text.hpp"
#include "compute/launch/kernel_sources.hpp"
#include "compute/launch/tiling.hpp"

namespace clvideo {
namespace {

struct Recipe {
  const char* kernel_name;
  std::vector<const char*> files;
};

Recipe recipe_for(KernelKind kernel, const Tiling& tiling) {
  const bool for_cpu = tiling.for_cpu;
  const char* runs = tiling.run == 16 ? "run_cpu.cl" : "run_gpu.cl";
  const char* lines = for_cpu ? "line_cpu.cl" : "line_gpu.cl";
  switch (kernel) {
    case KernelKind::resample:
      if (!for_cpu)
        return {"resample",
                {"pixel.cl", lines, "tile.cl", "tile_gpu.cl", "quad_gpu.cl", "resample_gpu.cl"}};
      return {"resample", {"pixel.cl", lines, "tile.cl", "decimate_cpu.cl", "resample_cpu.cl"}};
    case KernelKind::weigh:
      return {"weigh", {"patch.cl", "curve.cl", "weigh.cl"}};
    case KernelKind::slide:
      return {"slide", {"pixel.cl", lines, "slide.cl"}};
    case KernelKind::sample:
      return {"sample", {"patch.cl", "sample.cl"}};
    case KernelKind::copy:
      return {"copy", {"patch.cl", runs, "copy.cl"}};
    case KernelKind::convert_color:
      return {"convert_color",
              {"patch.cl", runs, "curve.cl", "color.cl", "lut.cl", "convert_color.cl"}};
    case KernelKind::blend:
      return {"blend", {"patch.cl", runs, "curve.cl", "color.cl", "blend.cl"}};
    case KernelKind::deinterlace:
      return {"deinterlace", {"patch.cl", runs, "deinterlace.cl"}};
    case KernelKind::decode_resample:
      return {"decode_resample",
              {"patch.cl", runs, "curve.cl", "color.cl", "pixel.cl", lines, "tile.cl",
               "decode_resample.cl"}};
    case KernelKind::cover:
      return {"cover", {"patch.cl", runs, "coverage.cl", "background.cl", "cover.cl"}};
    case KernelKind::unpack:
      return {"unpack", {"patch.cl", "pack.cl"}};
    case KernelKind::pack:
      break;
  }
  return {"pack", {"patch.cl", "pack.cl"}};
}

}  // namespace

const char* kernel_name(KernelKind kernel) {
  return recipe_for(kernel, {}).kernel_name;
}

ProgramSource::ProgramSource(const ProgramKey& key, const DeviceInfo& device)
    : options("-w -cl-mad-enable -cl-denorms-are-zero -cl-finite-math-only") {
  const Tiling tiling = Tiling::on(device, key);
  Recipe recipe = recipe_for(key.kernel, tiling);
  recipe.files.insert(recipe.files.begin(), {"arguments.h", "launch.cl", "read.cl", "round.cl"});
  for (const char* file : recipe.files)
    text += clvideo::text("#line 1 \"", file, "\"\n", kernel_source(file));

  for (const auto& [macro, value] : {std::pair("SOURCE_BITS", 8 * bytes_of(key.source)),
                                     {"TARGET_BITS", 8 * bytes_of(key.target)},
                                     {"TARGET_HALVES", key.target == SampleType::f16 ? 1 : 0},
                                     {"LANES", key.lanes},
                                     {"ALPHA", key.alpha},
                                     {"CURVES", key.has_curves ? 1 : 0},
                                     {"LUT", key.has_lut ? 1 : 0},
                                     {"TEXEL_0", key.texels[0]},
                                     {"TEXEL_1", key.texels[1]},
                                     {"TEXEL_2", key.texels[2]},
                                     {"TEXEL_3", key.texels[3]},
                                     {"GROUP_SIZE", tiling.group_size},
                                     {"TILE_QUADS", tiling.quads},
                                     {"TILE_ROW_BLOCKS", tiling.row_blocks},
                                     {"SLIDE_LINES", tiling.slide_lines},
                                     {"CELL_ROWS", tiling.cell_rows},
                                     {"CELLS_HELD", tiling.cells_held},
                                     {"GROUP_COLUMNS", tiling.group_columns},
                                     {"PATCH_WIDTH", tiling.patch.width},
                                     {"PATCH_HEIGHT", tiling.patch.height},
                                     {"RUN", tiling.run}}) {
    options += clvideo::text(" -D", macro, "=", value);
  }
}

}  // namespace clvideo

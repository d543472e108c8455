#include "compute/launch/kernel_choice.hpp"

namespace clvideo {
namespace {

struct Chooser {
  KernelChoice& choice;
  bool may_sample;

  // One program holds every way to resample, so a zoom crosses between them without a build.
  void operator()(const Resample& resampling) const {
    const Tiling& tiling = choice.tiling;
    choice.program.define("TILE_COLUMNS", tiling.columns);
    choice.program.define("TILE_ROW_BLOCKS", tiling.row_blocks);
    choice.program.define("LINES", tiling.lines);
    const char* file = tiling.for_cpu ? "resample_cpu.cl" : "resample_gpu.cl";
    const auto& jobs = resampling.jobs;
    if (may_sample &&
        std::ranges::all_of(jobs, [](auto& job) { return job.x_fetches != nullptr; })) {
      const auto is_wide = [](const Resample::Job& job) { return job.x_fetches->is_wide(); };
      return take(file, std::ranges::any_of(jobs, is_wide) ? "blend_wide" : "blend_narrow");
    }
    const auto is_long = [&](const Resample::Job& job) {
      return job.x->span() > tiling.columns ||
             std::max(job.x->span(), job.y->span()) > kLongestPlainSum;
    };
    choice.uses_blocks = true;
    take(file,
         !tiling.for_cpu && std::ranges::any_of(jobs, is_long) ? "resample_long" : "resample");
  }
  void operator()(const Copy& /*copy*/) const { take("copy.cl", "copy"); }
  void operator()(const Fill& /*fill*/) const { take("fill.cl", "fill"); }
  void operator()(const Mix& /*mix*/) const { take("mix.cl", "mix_channels"); }
  void operator()(const Composite& /*composite*/) const { take("composite.cl", "composite"); }
  void operator()(const Unpack& /*unpack*/) const { take("pack.cl", "unpack"); }
  void operator()(const Pack& /*pack*/) const { take("pack.cl", "pack"); }

  void take(std::string_view file, const char* name) const {
    choice.own_file = file;
    choice.name = name;
  }
};

KernelChoice kernel_for(const Pass& pass, std::span<const int> texels, const DeviceInfo& device) {
  const View source = pass.sources.empty() ? View{} : pass.sources[0];
  const int texel = source.surface == Surface::input ? texels[source.plane] : 0;
  KernelChoice choice{ProgramKey(pass), Tiling::on(device, source.channels)};
  choice.program.define("SOURCE_TEXEL", texel);
  choice.program.define("GROUP_SIZE", choice.tiling.group_size);
  choice.program.define("GROUP_COLUMNS", choice.tiling.group_columns);
  choice.program.define("PATCH_WIDTH", choice.tiling.patch.width);
  choice.program.define("PATCH_HEIGHT", choice.tiling.patch.height);
  std::visit(Chooser{choice, texel == source.step}, pass.operation);
  return choice;
}

}  // namespace

std::vector<std::string_view> KernelChoice::files() const {
  std::vector<std::string_view> files{"arguments.h", "read.cl", "write.cl", "patch.cl"};
  if (program.operation() == Resample::kName) files.insert(files.end(), {"blend.cl", "tile.cl"});
  files.push_back(own_file);
  return files;
}

std::vector<KernelChoice> kernels_for(const Plan& plan, std::span<const int> texels,
                                      const DeviceInfo& device) {
  std::vector<KernelChoice> choices;
  choices.reserve(plan.passes.size());
  for (const Pass& pass : plan.passes) choices.push_back(kernel_for(pass, texels, device));
  return choices;
}

}  // namespace clvideo

#include "compute/kernels.hpp"

#include <bit>

#include "filter/text.hpp"

namespace clvideo {
namespace {

bool fills_its_pixel(const View& view) {
  return view.channels == view.step && view.step != 3;
}

bool is_in_order(const View& view) {
  for (int channel = 0; channel < view.channels; ++channel) {
    if (view.offsets.at(channel) != channel) return false;
  }
  return true;
}

std::string view_options(const char* side, const View& view, bool dense) {
  const char* type = std::array{"uchar", "ushort", "float"}.at(view.sample_bytes / 2);
  std::string options = text(
      " -D", side, "_TYPE=", type, " -D", side, "_BITS=", 8 * view.sample_bytes, " -D", side,
      "_CHANNELS=", view.channels, " -D", side, "_STEP=", view.step, " -D", side, "_DENSE=", dense);
  for (int channel = 0; channel < 4; ++channel) {
    options += text(" -D", side, "_", channel, "=", view.offsets.at(channel));
  }
  return options;
}

// Types and layouts only. Sizes and sigma are arguments, or an animation would compile every frame.
std::string build_options(const Pass& pass, int source_texel, const Tiling& tiling) {
  return text(
      "-w -cl-mad-enable -cl-denorms-are-zero -cl-finite-math-only",
      view_options("SOURCE", pass.source, fills_its_pixel(pass.source) && is_in_order(pass.source)),
      view_options("TARGET", pass.target, fills_its_pixel(pass.target)),
      " -DSOURCE_TEXEL=", source_texel, " -DHAS_SOURCE=", pass.source.surface != Surface::none,
      " -DPREMULTIPLY=", pass.premultiply, " -DUNPREMULTIPLY=", pass.unpremultiply,
      " -DGROUP_SIZE=", tiling.group_size, " -DTILE_COLUMNS=", tiling.columns,
      " -DTILE_ROW_BLOCKS=", tiling.row_blocks, " -DGROUP_COLUMNS=", tiling.group_columns,
      " -DPATCH_WIDTH=", tiling.patch.width, " -DPATCH_HEIGHT=", tiling.patch.height);
}

int blocks_in(Range outputs) {
  return divide_up(outputs.end, kBlockOutputs) - outputs.begin / kBlockOutputs;
}

}  // namespace

Tiling Tiling::on(const DeviceInfo& device, int channels) {
  const int lanes = channels == 3 ? 4 : channels;
  const int local_floats = static_cast<int>(std::min<uint64_t>(device.local_memory, 1 << 20) / 4);
  if (device.kind == DeviceKind::cpu) {
    return {
        .columns = std::min(2048, local_floats / 16), .row_blocks = 4 / lanes, .patch = {4096, 8}};
  }
  Tiling tiling{
      .group_size = static_cast<int>(std::bit_floor(std::min<size_t>(256, device.largest_group))),
      .columns = lanes == 4 ? 127 : 255,
      .row_blocks = 4,
      .patch = {1, 4}};
  tiling.group_columns = std::min(32, tiling.group_size);
  while (tiling.columns * 16 * lanes > local_floats) tiling.columns /= 2;
  return tiling;
}

void Tiling::tile_blocks(const Job& job, JobArguments& arguments) const {
  const Table& table = *job.x_table;
  const int blocks_at_once = std::max(1, group_size / (kBlockOutputs * row_blocks));
  const int most_blocks = group_size == 1 ? columns : 4 * blocks_at_once;
  const int fitting = table.span > columns
                          ? blocks_at_once
                          : 1 + (columns - table.span) / std::max(table.advance, 1);
  const int blocks = blocks_in(job.area.x);
  arguments.tiles_across = divide_up(blocks, std::min(fitting, most_blocks));
  arguments.tile_width = divide_up(blocks, arguments.tiles_across);
  arguments.tile_count = arguments.tiles_across * divide_up(blocks_in(job.area.y), row_blocks);
}

void Tiling::tile_patches(const Job& job, JobArguments& arguments) const {
  arguments.tiles_across = divide_up(job.area.x.size(), group_columns * patch.width);
  arguments.tile_count = arguments.tiles_across *
                         divide_up(job.area.y.size(), group_size / group_columns * patch.height);
}

bool Kernels::uses_sampler(const Pass& pass, int source_texel) {
  return source_texel == pass.source.step && pass.jobs.front().x_fetches != nullptr;
}

cl::Kernel Kernels::get(const Pass& pass, int source_texel) {
  const bool sampler = uses_sampler(pass, source_texel);
  const View& from = pass.source;
  const View& to = pass.target;
  cl::Kernel& kernel =
      kernels_[{static_cast<int>(pass.operation), sampler ? 1 : 0, source_texel, pass.premultiply,
                pass.unpremultiply, from.surface == Surface::none ? 0 : from.sample_bytes,
                from.channels, from.step, from.offsets[0], from.offsets[1], from.offsets[2],
                from.offsets[3], to.sample_bytes, to.channels, to.step, to.offsets[0],
                to.offsets[1], to.offsets[2], to.offsets[3]}];
  if (kernel() != nullptr) return kernel;

  struct Recipe {
    const char* name;
    std::vector<std::string_view> files;
  };
  const bool cpu = device_->info().kind == DeviceKind::cpu;
  // The sampler's kernel shares the general one's program, so a zoom can cross between them freely.
  const std::array<Recipe, 5> recipes{{
      {sampler ? "blend" : "resample",
       {"blend.cl", "tile.cl", cpu ? "resample_cpu.cl" : "resample_gpu.cl"}},
      {"copy", {"copy.cl"}},
      {"fill", {"fill.cl"}},
      {"mix_channels", {"mix.cl"}},
      {"composite", {"composite.cl"}},
  }};
  const Recipe& recipe = recipes.at(static_cast<size_t>(pass.operation));
  std::vector<std::string_view> files{"arguments.h", "read.cl", "write.cl", "patch.cl"};
  files.insert(files.end(), recipe.files.begin(), recipe.files.end());
  const std::string options =
      build_options(pass, source_texel, Tiling::on(device_->info(), from.channels));
  return kernel = cl::Kernel(device_->program(files, options, *counters_), recipe.name);
}

}  // namespace clvideo

#include "compute/kernels.hpp"

#include <bit>

#include "plan/text.hpp"

namespace clvideo {
namespace {

// llvmpipe is a CPU that acts as a GPU, and cuts a work-item's loops short after 65535 turns.
bool takes_cpu_kernels(const DeviceInfo& device) {
  return device.kind == DeviceKind::cpu && !device.name.starts_with("llvmpipe");
}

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
      " -DDITHER=", pass.dither, " -DTRANSPOSED=", pass.transposed,
      " -DGROUP_SIZE=", tiling.group_size, " -DTILE_COLUMNS=", tiling.columns,
      " -DTILE_ROW_BLOCKS=", tiling.row_blocks, " -DLINES=", tiling.lines,
      " -DGROUP_COLUMNS=", tiling.group_columns, " -DPATCH_WIDTH=", tiling.patch.width,
      " -DPATCH_HEIGHT=", tiling.patch.height);
}

const char* kernel_name(const Pass& pass, int source_texel, const Tiling& tiling) {
  if (Kernels::uses_sampler(pass, source_texel)) {
    return pass.jobs.front().x_fetches->span == 1 ? "blend_narrow" : "blend_wide";
  }
  const auto is_long = [&](const Job& job) {
    return job.x_table && (job.x_table->span > tiling.columns ||
                           std::max(job.x_table->span, job.y_table->span) > kLongestPlainSum);
  };
  if (tiling.group_size > 1 && std::ranges::any_of(pass.jobs, is_long)) return "resample_long";
  return std::array{"resample", "copy", "fill", "mix_channels", "composite"}.at(
      static_cast<size_t>(pass.operation));
}

int blocks_in(Range outputs) {
  return divide_up(outputs.end, kBlockOutputs) - outputs.begin / kBlockOutputs;
}

}  // namespace

Tiling Tiling::on(const DeviceInfo& device, int channels) {
  const int lanes = channels == 3 ? 4 : channels;
  Tiling tiling{.columns = 2047, .row_blocks = 4 / lanes, .patch = {4096, 8}};
  if (!takes_cpu_kernels(device)) {
    const auto group_size =
        static_cast<int>(std::bit_floor(std::min<size_t>(128, device.largest_group)));
    tiling = {.group_size = group_size,
              .columns = 127,
              .row_blocks = 2,
              .lines = 2,
              .group_columns = std::min(64, group_size),
              .patch = {1, 2}};
  }
  const size_t column_bytes = sizeof(float) * lanes * kBlockOutputs * tiling.row_blocks;
  while (tiling.columns * column_bytes > device.local_memory) tiling.columns /= 2;
  tiling.local_bytes = round_up(tiling.columns * column_bytes, sizeof(cl_float16));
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
  const char* name =
      kernel_name(pass, source_texel, Tiling::on(device_->info(), pass.source.channels));
  const View& from = pass.source;
  const View& to = pass.target;
  const Variant variant{source_texel,
                        pass.premultiply,
                        pass.unpremultiply,
                        pass.dither ? 1 : 0,
                        pass.transposed ? 1 : 0,
                        from.surface == Surface::none ? 0 : from.sample_bytes,
                        from.channels,
                        from.step,
                        from.offsets[0],
                        from.offsets[1],
                        from.offsets[2],
                        from.offsets[3],
                        to.sample_bytes,
                        to.channels,
                        to.step,
                        to.offsets[0],
                        to.offsets[1],
                        to.offsets[2],
                        to.offsets[3]};
  cl::Kernel& kernel = kernels_[{name, variant}];
  if (kernel() != nullptr) return kernel;

  std::vector<std::string_view> files{"arguments.h", "read.cl", "write.cl", "patch.cl"};
  if (pass.operation == Operation::resample) {
    // One program holds every way to resample, so a zoom crosses between them without a build.
    const bool cpu = takes_cpu_kernels(device_->info());
    files.insert(files.end(), {"blend.cl", "tile.cl", cpu ? "resample_cpu.cl" : "resample_gpu.cl"});
  } else {
    files.emplace_back(std::array{"", "copy.cl", "fill.cl", "mix.cl", "composite.cl"}.at(
        static_cast<size_t>(pass.operation)));
  }
  const std::string options =
      build_options(pass, source_texel, Tiling::on(device_->info(), from.channels));
  return kernel = cl::Kernel(device_->program(files, options, *counters_), name);
}

}  // namespace clvideo

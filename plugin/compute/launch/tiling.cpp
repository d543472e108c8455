#include "compute/launch/tiling.hpp"

#include <bit>

#include "plan/error.hpp"

namespace clvideo {
namespace {

// llvmpipe is a CPU that acts as a GPU, and cuts a work-item's loops short after 65535 turns.
bool takes_cpu_kernels(const DeviceInfo& device) {
  return device.kind == DeviceKind::cpu && !device.name.starts_with("llvmpipe");
}

int blocks_in(Range outputs) {
  return divide_up(outputs.end, kBlockOutputs) - outputs.begin / kBlockOutputs;
}

}  // namespace

Tiling Tiling::on(const DeviceInfo& device, int channels) {
  const int lanes = channels == 3 ? 4 : channels;
  Tiling tiling{.for_cpu = true, .columns = 2047, .row_blocks = 4 / lanes, .patch = {4096, 8}};
  // The GPU kernels give each of a tile's eight rows a work-item.
  if (!takes_cpu_kernels(device) && device.largest_group >= 8) {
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
  constexpr size_t vector_bytes = 16 * sizeof(float);
  while (round_up(tiling.columns * column_bytes, vector_bytes) > device.local_memory)
    tiling.columns /= 2;
  invariant(tiling.columns % 2 == 1, "local memory holds an odd number of columns");
  tiling.local_bytes = round_up(tiling.columns * column_bytes, vector_bytes);
  return tiling;
}

Tiling::Tiles Tiling::blocks_of(const Resample::Job& job) const {
  const BlockTable& table = *job.x;
  const int blocks_at_once = std::max(1, group_size / (kBlockOutputs * row_blocks));
  const int most_blocks = for_cpu ? columns : 4 * blocks_at_once;
  const int fitting = table.span() > columns
                          ? blocks_at_once
                          : 1 + (columns - table.span()) / std::max(table.advance(), 1);
  const int blocks = blocks_in(job.area.x);
  Tiles tiles{.across = divide_up(blocks, std::min(fitting, most_blocks))};
  tiles.width = divide_up(blocks, tiles.across);
  tiles.count = tiles.across * divide_up(blocks_in(job.area.y), row_blocks);
  invariant((tiles.across - 1) * tiles.width < blocks, "no tile is empty");
  invariant(table.span() > columns ? tiles.width <= blocks_at_once
                                   : (tiles.width - 1) * table.advance() + table.span() <= columns,
            "a tile fits local memory or is taken in turns");
  return tiles;
}

Tiling::Tiles Tiling::patches_of(const Rect& area) const {
  const int across = divide_up(area.x.size(), group_columns * patch.width);
  return {across, across * divide_up(area.y.size(), group_size / group_columns * patch.height)};
}

}  // namespace clvideo

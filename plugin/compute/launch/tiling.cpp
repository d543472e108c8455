#include "compute/launch/tiling.hpp"

#include <bit>

#include "plan/error.hpp"
#include "plan/text.hpp"

namespace clvideo {
namespace {

// On a GPU.
constexpr int kEnoughTiles = 512;
constexpr int kMostTurns = 4;
constexpr int kCpuVector = 16;
constexpr size_t kVectorBytes = kCpuVector * sizeof(float);

int blocks_in(Range outputs) {
  return divide_up(outputs.end, kBlockOutputs) - outputs.begin / kBlockOutputs;
}

void shape_tiles(Tiling& tiling, int lanes, uint64_t local_memory) {
  tiling.row_blocks = tiling.for_cpu ? 4 / lanes : lanes == 1 ? 4 : 2;
  const auto bytes = [&] {
    return round_up(sizeof(float) * lanes * kBlockOutputs * tiling.row_blocks * tiling.columns,
                    kVectorBytes);
  };
  for (tiling.columns = tiling.for_cpu ? 2047 : 127; bytes() > local_memory;) tiling.columns /= 2;
  invariant(tiling.columns % 2 == 1, "local memory holds an odd number of columns");
  tiling.local_bytes = bytes();
}

void shape_slide(Tiling& tiling, int lanes, const DeviceInfo& device) {
  const size_t line_bytes = sizeof(float) * 2 * kCellsHeld * (tiling.for_cpu ? kCpuVector : lanes);
  if (line_bytes > device.local_memory) {
    throw Error(Failure::unsupported,
                text("method=box needs ", line_bytes, " bytes of local memory, and ", device.name,
                     " has ", device.local_memory, ". Use another method or device."));
  }
  const auto most = std::min<size_t>({lanes == 1 ? 8U : 4U, device.local_memory / line_bytes,
                                      static_cast<size_t>(tiling.group_size)});
  tiling.slide_lines = static_cast<int>(std::bit_floor(most));
  tiling.slide_columns = tiling.for_cpu ? kCpuVector / lanes : tiling.slide_lines;
  tiling.local_bytes = tiling.slide_lines * line_bytes;
}

}  // namespace

// llvmpipe is a CPU that acts as a GPU, and cuts a work-item's loops short after 65535 turns. The
// GPU kernels give each of a tile's eight rows a work-item.
bool takes_cpu_kernels(const DeviceInfo& device) {
  return (device.kind == DeviceKind::cpu && !device.name.starts_with("llvmpipe")) ||
         device.largest_group < 8;
}

// Past three quarters of its columns, a tile is mostly overlap.
int widest_span_on(const DeviceInfo& device) {
  const Tiling tiling = Tiling::on(device, {.kernel = KernelKind::resample, .lanes = 4});
  return std::min<int>(kLongestPlainSum, tiling.columns * 3 / 4);
}

Tiling Tiling::on(const DeviceInfo& device, const ProgramKey& program) {
  Tiling tiling{.for_cpu = takes_cpu_kernels(device), .local_bytes = kVectorBytes};
  if (!tiling.for_cpu)
    tiling.group_size =
        static_cast<int>(std::bit_floor(std::min<size_t>(128, device.largest_group)));
  if (program.kernel == KernelKind::resample) {
    shape_tiles(tiling, program.lanes, device.local_memory);
  } else if (program.kernel == KernelKind::slide) {
    shape_slide(tiling, program.lanes, device);
  } else {
    tiling.group_columns = std::min(64, tiling.group_size);
    if (tiling.for_cpu) {
      tiling.run = program.kernel == KernelKind::copy || program.kernel == KernelKind::mix ||
                           program.kernel == KernelKind::composite ||
                           program.kernel == KernelKind::recombine
                       ? kCpuVector
                       : 1;
      tiling.patch = {4096, 8};
    } else {
      tiling.run = program.kernel == KernelKind::mix ? 4 : 1;
      tiling.patch = {tiling.run, 4};
    }
  }
  return tiling;
}

Tiling::Tiles Tiling::blocks_of(const Resample::Job& job) const {
  const BlockTable& table = *job.x;
  invariant(table.span() <= columns, "local memory holds a block");
  const int most_blocks = for_cpu ? columns : group_size / 2;
  const int fitting = 1 + (columns - table.span()) / std::max(table.advance(), 1);
  const int blocks = blocks_in(job.area.x);
  Tiles tiles{.across = divide_up(blocks, std::min(fitting, most_blocks))};
  tiles.width = divide_up(blocks, tiles.across);
  // Finding its job costs a work-group as much as a turn, so it takes several while there are
  // enough.
  const int turns = tiles.across * divide_up(blocks_in(job.area.y), row_blocks);
  tiles.height = row_blocks * (for_cpu ? 1 : std::clamp(turns / kEnoughTiles, 1, kMostTurns));
  tiles.count = tiles.across * divide_up(blocks_in(job.area.y), tiles.height);
  invariant((tiles.across - 1) * tiles.width < blocks, "no tile is empty");
  invariant((tiles.width - 1) * table.advance() + table.span() <= columns,
            "a tile fits local memory");
  return tiles;
}

Tiling::Tiles Tiling::cells_of(const Slide::Job& job) const {
  const int room = kCellsHeld - (2 * job.box.radius + 2) / kCellRows;
  invariant(job.box.radius >= SlidingBox::kLeastRadius && room > 0, "a box spans whole cells");
  const int cells = divide_up<int>(blocks_in(job.area.y) * kBlockOutputs, kCellRows);
  Tiles tiles{.across = divide_up(job.area.x.size(), slide_columns)};
  tiles.height = divide_up(cells, divide_up(cells, room));
  tiles.count = tiles.across * divide_up(cells, tiles.height);
  return tiles;
}

Tiling::Tiles Tiling::patches_of(const Rect& area) const {
  const int across = divide_up(area.x.size(), group_columns * patch.width);
  return {across, across * divide_up(area.y.size(), group_size / group_columns * patch.height)};
}

}  // namespace clvideo

#include "compute/launch/tiling.hpp"

#include <bit>

#include "base/error.hpp"
#include "base/text.hpp"

namespace clvideo {
namespace {

// On a GPU.
constexpr int kEnoughTiles = 512;
constexpr int kMostTurns = 4;
// llvmpipe silently ends a work-item's loops once they have made 65535 turns between them. This
// leaves some for those round the sum down the columns.
constexpr int kMostRowsSummed = 60000;
constexpr int kCpuVector = 16;
constexpr size_t kVectorBytes = kCpuVector * sizeof(float);

int blocks_in(Range outputs) {
  return divide_up(outputs.end, kBlockOutputs) - outputs.begin / kBlockOutputs;
}

// A CPU that acts as a GPU.
bool is_llvmpipe(const DeviceInfo& device) {
  return device.name.starts_with("llvmpipe");
}

void size_tiles(Tiling& tiling, int lanes, const DeviceInfo& device) {
  const bool is_tall = lanes == 1 && !device.quirks.has_few_registers;
  tiling.row_blocks = tiling.for_cpu ? 4 / lanes : is_tall ? 4 : 2;
  tiling.has_loop_limit = is_llvmpipe(device);
  const auto bytes = [&] {
    return round_up(sizeof(float) * lanes * kBlockOutputs * tiling.row_blocks * tiling.columns,
                    kVectorBytes);
  };
  for (tiling.columns = tiling.for_cpu ? 2047 : 127; bytes() > device.local_memory;)
    tiling.columns /= 2;
  invariant(tiling.columns % 2 == 1, "local memory holds an odd number of columns");
  tiling.local_bytes = bytes();
}

void size_slide(Tiling& tiling, int lanes, const DeviceInfo& device) {
  // A work-item holds two cells of pixels.
  const int parts = lanes == 4 && device.quirks.has_few_registers ? 2 : 1;
  tiling.cell_rows = kCellRows / parts;
  tiling.cells_held = kCellsHeld * parts;
  const size_t line_bytes =
      sizeof(float) * 2 * tiling.cells_held * (tiling.for_cpu ? kCpuVector : lanes);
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

// By one work-item of kernels/resample_gpu.cl, in a tile of so many columns and blocks of rows.
int rows_summed(const Tiling& tiling, const Resample::Job& job, int columns, int blocks) {
  const int items = std::min(columns, divide_up(tiling.columns, tiling.row_blocks));
  const int at_once = std::min(blocks, tiling.row_blocks);
  return job.y->span() * divide_up(items * at_once, tiling.group_size) * (blocks / at_once);
}

}  // namespace

// The loops of a whole band would pass llvmpipe's limit.
bool takes_cpu_kernels(const DeviceInfo& device) {
  return (device.kind == DeviceKind::cpu && !is_llvmpipe(device)) ||
         device.largest_group < kSmallestGpuGroup;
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
    size_tiles(tiling, program.lanes, device);
  } else if (program.kernel == KernelKind::slide) {
    size_slide(tiling, program.lanes, device);
  } else {
    tiling.group_columns = std::min(64, tiling.group_size);
    const bool is_wide = program.kernel == KernelKind::convert_color;
    if (tiling.for_cpu) {
      tiling.run =
          is_wide || program.kernel == KernelKind::copy || program.kernel == KernelKind::cover
              ? kCpuVector
              : 1;
      tiling.patch = {4096, 8};
    } else {
      tiling.run = is_wide ? 4 : 1;
      tiling.patch = {tiling.run, 4};
    }
  }
  return tiling;
}

Tiling::Tiles Tiling::blocks_of(const Resample::Job& job) const {
  const BlockTable& table = *job.x;
  invariant(table.span() <= columns, "local memory holds a block");
  const int most_blocks = for_cpu ? columns : group_size / 2;
  // A filter that long gets tiles in which a work-item has one column of one block.
  const bool is_too_long =
      has_loop_limit && rows_summed(*this, job, columns, row_blocks * kMostTurns) > kMostRowsSummed;
  const int most_columns = is_too_long ? std::clamp(group_size, table.span(), columns) : columns;
  if (is_too_long && rows_summed(*this, job, most_columns, 1) > kMostRowsSummed) {
    throw Error(
        Failure::unsupported,
        text("llvmpipe cannot sum ", job.y->span(),
             " rows of this picture into one. Scale it in two steps, or choose another device."));
  }
  const int fitting = 1 + (most_columns - table.span()) / std::max(table.advance(), 1);
  const int blocks = blocks_in(job.area.x);
  Tiles tiles{.across = divide_up(blocks, std::min(fitting, most_blocks))};
  tiles.width = divide_up(blocks, tiles.across);
  // Finding its job costs a work-group as much as a turn, so it takes several while there are
  // enough.
  const int turns = tiles.across * divide_up(blocks_in(job.area.y), row_blocks);
  tiles.height = row_blocks * (for_cpu ? 1 : std::clamp(turns / kEnoughTiles, 1, kMostTurns));
  if (is_too_long) tiles.height = 1;
  tiles.count = tiles.across * divide_up(blocks_in(job.area.y), tiles.height);
  invariant((tiles.across - 1) * tiles.width < blocks, "no tile is empty");
  invariant((tiles.width - 1) * table.advance() + table.span() <= columns,
            "a tile fits local memory");
  return tiles;
}

Tiling::Tiles Tiling::cells_of(const Slide::Job& job) const {
  const int room = cells_held - (2 * job.box.radius + 2) / cell_rows;
  invariant(job.box.radius >= SlidingBox::kLeastRadius && room > 0, "a box spans whole cells");
  const int cells = divide_up<int>(blocks_in(job.area.y) * kBlockOutputs, cell_rows);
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

#include "compute/launch/tiling.hpp"

#include <bit>

#include "base/error.hpp"
#include "base/text.hpp"

namespace clvideo {
namespace {

// On a GPU.
constexpr int kTileQuads = 128;
constexpr int kEnoughTiles = 512;
constexpr int kMostTurns = 4;
// llvmpipe silently ends a work-item's loops once they have made 65535 turns between them. This
// leaves some for those round the sum down the columns.
constexpr int kMostRowsSummed = 60000;
// Of decode_resample: what fits the 32 KiB that the full profile promises.
constexpr int kFusedQuads = 576;
constexpr int kFusedRows = 18;
constexpr int kCpuVector = 16;
constexpr size_t kVectorBytes = kCpuVector * sizeof(float);

int blocks_in(Range outputs) {
  return divide_up(outputs.end, kBlockOutputs) - outputs.begin / kBlockOutputs;
}

// A CPU that acts as a GPU.
bool is_llvmpipe(const DeviceInfo& device) {
  return device.name.starts_with("llvmpipe");
}

void size_bands(Tiling& tiling, const DeviceInfo& device) {
  tiling.row_blocks = 4 / tiling.lanes;
  const auto bytes = [&] { return kVectorBytes * tiling.columns; };
  for (tiling.columns = 2047; bytes() > device.local_memory;) tiling.columns /= 2;
  tiling.local_bytes = bytes();
}

// As kernels/tile_gpu.cl lays them out.
void size_tiles(Tiling& tiling, const DeviceInfo& device) {
  const auto bytes = [&] {
    return round_up(4 * sizeof(float) * 9 * (tiling.quads / 2), kVectorBytes);
  };
  // Along the rows, a work-item takes two lines of pixels, so their tiles are twice as wide.
  for (tiling.quads = kTileQuads * (tiling.lanes > 1 ? 2 : 1); bytes() > device.local_memory;)
    tiling.quads /= 2;
  tiling.columns = tiling.quads - 1;
  tiling.local_bytes = bytes();
  tiling.has_loop_limit = is_llvmpipe(device);
}

// As kernels/decode_resample.cl lays them out.
constexpr size_t fused_bytes(int quads) {
  return round_up(3 * sizeof(float) * (4 * quads + 4 * quads / 32), kVectorBytes);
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

// Splits a row of blocks evenly into tiles that read so many columns at most.
Tiling::Tiles split_across(const BlockTable& table, int blocks, int columns, int most_blocks) {
  invariant(table.span() <= columns, "local memory holds a block");
  const int fitting = 1 + (columns - table.span()) / std::max(table.advance(), 1);
  Tiling::Tiles tiles{.across = divide_up(blocks, std::min(fitting, most_blocks))};
  tiles.width = divide_up(blocks, tiles.across);
  invariant((tiles.across - 1) * tiles.width < blocks, "no tile is empty");
  return tiles;
}

// A GPU's tile takes one turn of as many blocks of rows as fit beside one another. `columns_in`
// tells how many source columns so many quads hold.
template <typename Columns>
Tiling::Tiles stack(const Tiling& tiling, const BlockTable& table, int blocks,
                    const Columns& columns_in) {
  const int wanted = std::min(blocks - 1, tiling.quads - 1) * table.advance() + table.span();
  int quads = tiling.quads;
  while (quads > 4 && columns_in(quads / 2) >= wanted) quads /= 2;
  Tiling::Tiles tiles = split_across(table, blocks, columns_in(quads), tiling.quads);
  tiles.row_bits = std::countr_zero(static_cast<unsigned>(quads));
  tiles.height = tiling.quads / quads;
  return tiles;
}

}  // namespace

// The loops of a whole band would pass llvmpipe's limit.
bool takes_cpu_kernels(const DeviceInfo& device) {
  return (device.kind == DeviceKind::cpu && !is_llvmpipe(device)) ||
         device.largest_group < kSmallestGpuGroup;
}

bool fuses_decoding_on(const DeviceInfo& device) {
  return !takes_cpu_kernels(device) && device.local_memory >= fused_bytes(kFusedQuads);
}

// Past three quarters of its columns, a tile is mostly overlap.
int widest_span_on(const DeviceInfo& device) {
  const Tiling tiling = Tiling::on(device, {.kernel = KernelKind::resample});
  return std::min<int>(kLongestPlainSum, tiling.columns * 3 / 4);
}

Tiling Tiling::on(const DeviceInfo& device, const ProgramKey& program) {
  Tiling tiling{
      .for_cpu = takes_cpu_kernels(device), .local_bytes = kVectorBytes, .lanes = program.lanes};
  if (!tiling.for_cpu)
    tiling.group_size =
        static_cast<int>(std::bit_floor(std::min<size_t>(128, device.largest_group)));
  if (program.kernel == KernelKind::resample && tiling.for_cpu) {
    size_bands(tiling, device);
  } else if (program.kernel == KernelKind::resample) {
    size_tiles(tiling, device);
  } else if (program.kernel == KernelKind::decode_resample) {
    tiling.quads = kFusedQuads;
    tiling.local_bytes = fused_bytes(tiling.quads);
    tiling.group_columns = 1;
    tiling.run = 4;
    tiling.patch = {tiling.run, 1};
  } else if (program.kernel == KernelKind::slide) {
    size_slide(tiling, program.lanes, device);
  } else {
    tiling.group_columns = std::min(64, tiling.group_size);
    const auto is_among = [&](std::initializer_list<KernelKind> kernels) {
      return std::ranges::count(kernels, program.kernel) > 0;
    };
    const bool is_wide = is_among({KernelKind::convert_color, KernelKind::blend});
    if (tiling.for_cpu) {
      const bool has_vectors =
          is_wide || is_among({KernelKind::copy, KernelKind::cover, KernelKind::deinterlace});
      tiling.run = has_vectors ? kCpuVector : 1;
      tiling.patch = {4096, 8};
    } else {
      tiling.run = is_wide ? 4 : 1;
      tiling.patch = {tiling.run, is_wide ? 2 : 4};
      // Finding its eighteen rows costs a work-item more than a sample does.
      if (program.kernel == KernelKind::deinterlace) tiling.patch = {8, 1};
    }
  }
  return tiling;
}

Tiling::Tiles Tiling::blocks_of(const Resample::Job& job, int step) const {
  const int blocks = blocks_in(job.area.x);
  const int rows = blocks_in(job.area.y);
  if (for_cpu) {
    Tiles tiles = split_across(*job.x, blocks, columns, columns);
    tiles.height = row_blocks;
    tiles.count = tiles.across * divide_up(rows, tiles.height);
    return tiles;
  }
  // The first sample can be the last of its quad.
  Tiles tiles = stack(*this, *job.x, blocks,
                      [&](int count) { return lanes > 1 ? count : (4 * count - 3) / step; });
  // Finding its job costs a work-group as much as a turn, so it takes several while there are
  // enough. A turn of whole pixels is long enough by itself.
  int turns = std::clamp(tiles.across * divide_up(rows, tiles.height) / kEnoughTiles, 1,
                         lanes > 1 ? 1 : kMostTurns);
  const int rows_summed = divide_up<int>(job.y->span(), lanes > 1 ? kRowsAtOnce : 1) *
                          divide_up(std::min(rows, tiles.height) << tiles.row_bits, group_size);
  if (has_loop_limit && rows_summed > kMostRowsSummed) {
    throw Error(
        Failure::unsupported,
        text("llvmpipe cannot sum ", job.y->span(),
             " rows of this picture into one. Scale it in two steps, or choose another device."));
  }
  if (has_loop_limit && rows_summed * turns > kMostRowsSummed) turns = 1;
  tiles.height *= turns;
  tiles.count = tiles.across * divide_up(rows, tiles.height);
  return tiles;
}

Tiling::Tiles Tiling::blocks_of(const DecodeResample& fused) const {
  const Rect area = fused.filter.outputs();
  const BlockTable& down = *fused.filter.y;
  const int height = 1 + std::max(kFusedRows - down.span(), 0) / std::max(down.advance(), 1);
  const int rows = (height - 1) * down.advance() + down.span();
  // The first column can be the last of its quad.
  Tiles tiles = split_across(*fused.filter.x, blocks_in(area.x), quads / rows * 4 - 3, quads);
  tiles.height = height;
  tiles.count = tiles.across * divide_up(blocks_in(area.y), tiles.height);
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

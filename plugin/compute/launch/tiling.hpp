// The shape of a kernel's work on one kind of device.
#pragma once

#include "compute/device/device_choice.hpp"
#include "compute/launch/program_key.hpp"
#include "plan/plan.hpp"

namespace clvideo {

// The GPU kernels give each of a tile's eight rows a work-item.
constexpr size_t kSmallestGpuGroup = 8;

// Bands of rows in float16, and not tiles.
bool takes_cpu_kernels(const DeviceInfo& device);
// Of a horizontal table, for resampling to take it in one launch.
int widest_span_on(const DeviceInfo& device);

// Whether the device runs DecodeResample.
bool fuses_decoding_on(const DeviceInfo& device);

struct Tiling {
  bool for_cpu = false;
  int group_size = 1;
  size_t local_bytes = 0;
  // resample: see kernels/tile.cl
  int columns = 0;     // of the source that a tile can hold, whatever the format
  int row_blocks = 0;  // on a CPU
  int quads = 0;       // on a GPU: see kernels/tile_gpu.cl
  int lanes = 1;
  bool has_loop_limit = false;
  // slide: see kernels/slide.cl
  int slide_lines = 0;
  int slide_columns = 0;
  int cell_rows = 0;
  int cells_held = 0;
  // the rest: see kernels/patch.cl
  int group_columns = 0;
  Size patch;
  int run = 0;

  static Tiling on(const DeviceInfo& device, const ProgramKey& program);

  struct Tiles {
    int across = 0;
    int count = 0;
    int width = 0;  // in blocks, or for a slide in cells
    int height = 0;
    int row_bits = 0;  // as in FilterJob
  };
  // A tile's source columns fit local memory. The source has `step` samples in each pixel.
  Tiles blocks_of(const Resample::Job& job, int step) const;
  Tiles blocks_of(const DecodeResample& fused) const;
  Tiles cells_of(const Slide::Job& job) const;
  Tiles patches_of(const Rect& area) const;
};

}  // namespace clvideo

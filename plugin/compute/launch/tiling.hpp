// The shape of a kernel's work on one kind of device.
#pragma once

#include "compute/device_choice.hpp"
#include "plan/plan.hpp"

namespace clvideo {

struct Tiling {
  bool for_cpu = false;  // bands of rows in float16, and not tiles
  int group_size = 1;
  // resample: see kernels/tile.cl
  int columns = 0;
  int row_blocks = 0;
  int lines = 1;
  size_t local_bytes = 0;
  // the rest: see kernels/patch.cl
  int group_columns = 1;
  Size patch;

  static Tiling on(const DeviceInfo& device, int channels);

  struct Tiles {
    int across = 0;
    int count = 0;
    int width = 0;  // in blocks, for resampling
  };
  // A tile's source columns fit local memory, or it has no more blocks than are summed at once.
  Tiles blocks_of(const Resample::Job& job) const;
  Tiles patches_of(const Rect& area) const;
};

}  // namespace clvideo

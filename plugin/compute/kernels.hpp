// From a pass to the kernel that runs it, and the shape of its work on this device.
#pragma once

#include <map>
#include <memory>

#include "compute/device.hpp"
#include "plan/plan.hpp"

namespace clvideo {

struct Tiling {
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
  // Fills in the tile_ fields.
  void tile_blocks(const Job& job, JobArguments& arguments) const;
  void tile_patches(const Job& job, JobArguments& arguments) const;
};

// One thread's kernels: programs are shared, but a kernel's arguments are not thread-safe.
class Kernels {
 public:
  Kernels(DevicePtr device, std::shared_ptr<Counters> counters)
      : device_(std::move(device)), counters_(std::move(counters)) {}

  // `source_texel` is 0 unless the source is an image.
  cl::Kernel get(const Pass& pass, int source_texel);
  static bool uses_sampler(const Pass& pass, int source_texel);

 private:
  using Variant = std::array<int, 19>;

  DevicePtr device_;
  std::shared_ptr<Counters> counters_;
  std::map<std::pair<std::string_view, Variant>, cl::Kernel> kernels_;
};

}  // namespace clvideo

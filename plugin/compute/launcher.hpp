#pragma once

#include <memory>
#include <span>
#include <vector>

#include "compute/planes.hpp"
#include "compute/kernels.hpp"
#include "compute/table_buffer.hpp"

namespace clvideo {

// A plane where a kernel can reach it.
struct Binding {
  std::variant<SvmMemory, cl::Buffer, PlaneImage> memory;
  PlaneLayout layout;
};

// Runs plans on one queue, with tables and scratch of its own.
class Launcher {
 public:
  Launcher(DevicePtr device, Kernels& kernels) : device_(std::move(device)), kernels_(&kernels) {}

  // Does nothing if it is ready for these already. `texels` has, for each input plane, the samples
  // in a texel or 0. The queue must hold no earlier launch.
  void prepare(const cl::CommandQueue& queue, const std::shared_ptr<const Plan>& plan,
               const std::vector<int>& texels, Fence& fence);
  void launch(const cl::CommandQueue& queue, std::span<const Binding> input,
              std::span<const Binding> output, Fence& fence, bool profile);

 private:
  struct Launch {
    const Pass* pass;
    cl::Kernel kernel;
    PassArguments arguments;
    size_t group_size;
    size_t local_bytes;
    size_t most_tiles;
  };

  Launch prepare_pass(const Pass& pass, int source_texel);
  void reserve_scratch(size_t samples);

  DevicePtr device_;
  Kernels* kernels_;
  TableBuffer tables_;
  cl::Buffer scratch_;
  size_t scratch_bytes_ = 0;
  std::shared_ptr<const Plan> plan_;
  std::vector<int> texels_;
  std::vector<Launch> launches_;
};

}  // namespace clvideo

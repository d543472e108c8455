#pragma once

#include <memory>
#include <span>
#include <vector>

#include "compute/launch/kernels.hpp"
#include "compute/launch/pass_arguments.hpp"
#include "compute/planes.hpp"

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

  struct Task {
    std::shared_ptr<const Plan> plan;
    std::vector<PlaneShape> input;
    std::vector<PlaneShape> output;
    std::vector<int> texels;  // as kernels_for() takes them

    bool operator==(const Task&) const = default;
  };
  // False if a kernel has yet to be built. The queue must hold no earlier launch.
  bool prepare(const cl::CommandQueue& queue, const Task& task, Fence& fence);
  void launch(const cl::CommandQueue& queue, std::span<const Binding> input,
              std::span<const Binding> output, Fence& fence, bool profile);

 private:
  struct Launch {
    const Pass* pass;
    cl::Kernel* kernel;
    PackedPass packed;
    size_t group_size;
    size_t local_bytes;
  };

  void reserve_tables();
  void reserve_scratch(size_t samples);

  DevicePtr device_;
  Kernels* kernels_;
  TablePacker packer_;
  cl::Buffer tables_;
  size_t table_bytes_ = 0;
  cl::Buffer scratch_;
  size_t scratch_bytes_ = 0;
  Task task_;
  std::vector<Launch> launches_;
};

}  // namespace clvideo

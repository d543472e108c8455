#pragma once

#include <map>
#include <memory>
#include <span>
#include <variant>

#include "compute/device.hpp"
#include "compute/launch/tiling.hpp"
#include "compute/stores/backing.hpp"

namespace clvideo {

// A built kernel, with the parameters of kernels/launch.cl.
class Kernel {
 public:
  // It holds no references, because even counting them takes the driver's lock.
  struct Image {
    cl_mem handle;
    int texel;
  };
  using Memory = std::variant<cl_mem, SvmMemory, Image>;

  struct Arguments {
    // Null for those that the launch does not use. An input plane may be an image.
    std::array<Memory, kScratchMemory + 1> memories{};
    cl_mem tables = nullptr;
    LaunchArguments launch{};
  };

  Kernel(const Device& device, const ProgramKey& key, const BuiltProgram& built, cl::Image2D blank);

  const Tiling& tiling() const { return tiling_; }
  void enqueue(const cl::CommandQueue& queue, const Arguments& arguments, size_t tiles,
               cl::Event* done);

 private:
  cl::Kernel& instance_for(const Arguments& arguments);

  const Device* device_;
  Tiling tiling_;
  int images_;
  const char* name_;
  cl::Program program_;
  // NVIDIA refuses null for a parameter that was once SVM, so each choice of those has its own.
  std::map<unsigned, cl::Kernel> instances_;
  cl::Image2D blank_;  // for an image parameter whose plane is not one
};

// One thread's kernels: programs are shared, but a kernel's arguments are not thread-safe.
class Kernels {
 public:
  Kernels(DevicePtr device, std::shared_ptr<Counters> counters)
      : device_(std::move(device)), counters_(std::move(counters)) {}

  // Takes up to a second for each program that neither the device nor the driver's cache has.
  void build(std::span<const ProgramKey> programs);
  // Null until it is built, and then valid for as long as this is.
  Kernel* find(const ProgramKey& program);
  // Whether build() has found the sampler too coarse, and so leaves `blend` out.
  bool avoids_sampler() const { return avoids_sampler_; }

 private:
  Kernel make_kernel(const ProgramKey& key, const BuiltProgram& program);

  DevicePtr device_;
  std::shared_ptr<Counters> counters_;
  cl::Image2D blank_;
  std::map<ProgramKey, Kernel> kernels_;
  bool avoids_sampler_ = false;
};

}  // namespace clvideo

#pragma once

#include <map>
#include <memory>
#include <span>
#include <variant>

#include "compute/device/device.hpp"
#include "compute/launch/tiling.hpp"
#include "compute/stores/backing.hpp"

namespace clvideo {

// A built kernel, with the parameters of kernels/launch.cl.
class Kernel {
 public:
  // It holds no references, because even counting them takes the driver's lock.
  struct Image {
    static Image of(const PlaneImage& plane) { return {plane.image(), plane.texel, plane.id}; }

    cl_mem handle;
    int texel;
    uint64_t id;

    bool operator==(const Image&) const = default;
  };
  using Memory = std::variant<cl_mem, SvmMemory, Image>;

  struct Arguments {
    // Null for those that the launch does not use. An input plane may be an image.
    std::array<Memory, kScratchMemory + 1> memories{};
    cl_mem tables = nullptr;
    LaunchArguments launch{};
    std::span<const PlaneImage> unread_images;  // for parameters whose plane is not an image
  };

  Kernel(Device& device, const ProgramKey& key, const BuiltProgram& built);

  const Tiling& tiling() const { return tiling_; }
  cl_program program() const { return program_(); }
  void enqueue(const cl::CommandQueue& queue, const Arguments& arguments, size_t tiles,
               cl::Event* done);

 private:
  struct Instance {
    cl::Kernel kernel;
    // What is set, and so need not be again.
    std::array<std::optional<uint64_t>, kInputMemories> image_ids;
    std::array<bool, kScratchMemory + 1> is_null{};
  };

  Instance& instance_for(const Arguments& arguments);
  void set_images(Instance& instance, const Arguments& arguments) const;

  const Device* device_;
  Tiling tiling_;
  int images_;
  const char* name_;
  cl::Program program_;
  // NVIDIA refuses null for a parameter that was once SVM, so each choice of those has its own.
  std::map<unsigned, Instance> instances_;
  cl_mem blank_;
};

// One executor's kernels. Programs are shared, but only one thread at a time may enqueue a kernel.
class Kernels {
 public:
  Kernels(DevicePtr device, std::shared_ptr<Counters> counters, bool avoids_sampler)
      : device_(std::move(device)),
        counters_(std::move(counters)),
        avoids_sampler_(avoids_sampler) {}

  // Takes up to a second if neither the device nor the driver's cache has a program.
  void build(std::span<const ProgramKey> programs);
  // Null until it is built, and then valid for as long as this is.
  Kernel* find(const ProgramKey& program);
  // Whether build() leaves `sample` out, as it also does when it finds the sampler too coarse.
  bool avoids_sampler() const { return avoids_sampler_; }

 private:
  BuiltProgram program_for(const ProgramKey& key) const;
  // Another program that takes the same arguments and gives the same results, or else `key`.
  ProgramKey stand_in_for(ProgramKey key) const;

  DevicePtr device_;
  std::shared_ptr<Counters> counters_;
  std::map<ProgramKey, Kernel> kernels_;
  bool avoids_sampler_;
};

}  // namespace clvideo

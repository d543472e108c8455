#pragma once

#include <map>
#include <memory>
#include <span>
#include <unordered_map>

#include "compute/device.hpp"
#include "compute/launch/kernel_choice.hpp"

namespace clvideo {

// One thread's kernels: programs are shared, but a kernel's arguments are not thread-safe.
class Kernels {
 public:
  Kernels(DevicePtr device, std::shared_ptr<Counters> counters)
      : device_(std::move(device)), counters_(std::move(counters)) {}

  // Takes seconds for each program that neither the device nor the driver's cache has.
  void build(std::span<const KernelChoice> choices);
  // Null until it is built, and then valid for as long as this is.
  cl::Kernel* find(const KernelChoice& choice);

 private:
  struct Program {
    cl::Program program;
    std::map<std::string_view, cl::Kernel> kernels;
  };

  DevicePtr device_;
  std::shared_ptr<Counters> counters_;
  std::unordered_map<ProgramKey, Program, ProgramKey::Hash> programs_;
};

}  // namespace clvideo

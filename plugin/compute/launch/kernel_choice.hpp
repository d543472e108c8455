// From a pass to the kernel that runs it. It needs no device, only its description.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "compute/launch/tiling.hpp"
#include "plan/program_key.hpp"

namespace clvideo {

struct KernelChoice {
  ProgramKey program;
  Tiling tiling;
  std::string_view own_file;  // in kernels/
  const char* name = nullptr;
  bool uses_blocks = false;  // block tables and tiles, as against patches

  // The program's files, in order.
  std::vector<std::string_view> files() const;
};

// One for each pass. `texels` has, for each input plane, the samples in a texel or 0 for memory.
std::vector<KernelChoice> kernels_for(const Plan& plan, std::span<const int> texels,
                                      const DeviceInfo& device);

}  // namespace clvideo

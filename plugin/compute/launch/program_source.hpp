#pragma once

#include <string>

#include "compute/device/device_choice.hpp"
#include "compute/launch/program_key.hpp"

namespace clvideo {

const char* kernel_name(KernelKind kernel);

// What a compiler is given.
struct ProgramSource {
  ProgramSource(const ProgramKey& key, const DeviceInfo& device);

  std::string text;
  std::string options;
};

}  // namespace clvideo

// The GPUs that Linux sees, and what each needs before OpenCL does.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "compute/device/device_choice.hpp"

namespace clvideo::info {

struct Gpu {
  std::filesystem::path node;  // in /dev/dri, where it may be absent
  std::string kernel_driver;
};

// `root` holds sys/ and dev/.
std::vector<Gpu> list_gpus(const std::filesystem::path& root);
// What to do if none of the devices is a GPU.
std::vector<std::string> driver_advice(std::span<const Gpu> gpus,
                                       std::span<const DeviceInfo> devices);

}  // namespace clvideo::info

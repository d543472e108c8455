// What the installed OpenCL drivers offer.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compute/device/device_choice.hpp"
#include "compute/device/opencl.hpp"

namespace clvideo {

Quirks quirks_of(std::string_view platform);
DeviceInfo describe(const cl::Device& device);

// The usable devices, in order of preference.
struct DeviceList {
  std::vector<cl::Device> handles;
  std::vector<DeviceInfo> infos;
  std::string failure;  // a sentence about a driver that could not be asked, if any
};
DeviceList list_devices();

// What to install when there is no device.
std::string no_driver_advice();
// Advice for when NVIDIA's library is installed but none of `devices` came from it.
std::optional<std::string> unregistered_nvidia_advice(std::span<const DeviceInfo> devices);

}  // namespace clvideo

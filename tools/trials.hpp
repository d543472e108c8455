// Frames sent through one memory path of a device, by the code that the elements use.
#pragma once

#include "compute/device/device.hpp"

namespace clvideo::info {

constexpr int kProofRounds = 8;
constexpr const char* kBenchmarkCase = "RGBx 1920x1080 to 1280x720, host to host";

// Has a kernel copy a new pattern in each round. Throws an Error if a byte comes back wrong.
void prove(const DevicePtr& device, MemoryPath path);
double frames_per_second(const DevicePtr& device, MemoryPath path);

}  // namespace clvideo::info

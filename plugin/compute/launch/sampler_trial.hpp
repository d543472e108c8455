#pragma once

#include "compute/device/device.hpp"

namespace clvideo {

// Whether the device's linear filter is as exact as kernels/sample.cl needs. OpenCL promises no
// precision, so this builds and runs a kernel to see.
bool blends_finely(const DevicePtr& device);

}  // namespace clvideo

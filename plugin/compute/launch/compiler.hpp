#pragma once

#include <string>

#include "compute/device/device.hpp"

namespace clvideo {

// Throws an Error that carries the build log. `name` is for its message.
cl::Program compile(const Device& device, const char* name, const std::string& source,
                    const std::string& options);

}  // namespace clvideo

#pragma once

#include <string_view>

namespace clvideo {

// The text of a file in kernels/, embedded at build time.
std::string_view kernel_source(std::string_view file);

}  // namespace clvideo

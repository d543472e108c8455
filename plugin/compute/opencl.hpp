#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
// Debian 12's headers do not compile with 120. Devices older than 1.2 are skipped at run time.
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#include <CL/opencl.hpp>

#include <string_view>

#include "filter/error.hpp"

namespace clvideo {

Error opencl_error(cl_int code, std::string_view call);
// For the calls that the C++ bindings do not wrap.
void check(cl_int code, const char* call);
// Whatever is being handled, as an Error. Call it in a catch block.
Error current_error();

}  // namespace clvideo

#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
// Given a range of versions, the bindings ask the driver for its own at every turn, and crash if
// that fails. So they keep to 1.2, and SVM goes through the C API.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/opencl.hpp>

#include <string_view>

#include "base/error.hpp"

namespace clvideo {

Error opencl_error(cl_int code, std::string_view call);
// For the calls that the C++ bindings do not wrap.
void check(cl_int code, const char* call);
// Whatever is being handled, as an Error. Call it in a catch block.
Error current_error();

}  // namespace clvideo

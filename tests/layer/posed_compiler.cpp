// Compilers that lack a type, blend coarsely, or need more registers than a full group has.
#include <algorithm>
#include <cstring>
#include <limits>
#include <string>

#include "pose.hpp"
#include "stages.hpp"

namespace clvideo::layer {
namespace {

constexpr const char* kNo64BitTypes = R"(
#pragma GCC poison long long2 long3 long4 long8 long16 ulong ulong2 ulong3 ulong4 ulong8 ulong16
#pragma GCC poison double double2 double3 double4 double8 double16
)";

// Drivers may have made the function a macro, so the real one is called before it is replaced.
constexpr const char* kCoarseSampler = R"(
#define POSED_READ static inline __attribute__((overloadable, always_inline)) float4 posed_read
POSED_READ(read_only image2d_t image, sampler_t sampler, int2 place) {
  return read_imagef(image, sampler, place);
}
POSED_READ(read_only image2d_t image, sampler_t sampler, float2 place) {
  return read_imagef(image, sampler, floor(place * 16.0f) / 16.0f);
}
#undef read_imagef
#define read_imagef posed_read
)";

cl_icd_dispatch compiling_driver;

size_t largest_group_of(cl_kernel kernel) {
  cl_context context = nullptr;
  compiling_driver.clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context,
                                   nullptr);
  const Pose& pose = pose_of(compiling_driver, context);
  if (pose.tiny_groups) return 4;
  return pose.small_groups ? 24 : std::numeric_limits<size_t>::max();
}

void limit_groups(cl_icd_dispatch& table) {
  intercept<&cl_icd_dispatch::clGetKernelWorkGroupInfo>(
      table, [](auto next, cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                size_t room, void* value, size_t* size) {
        const cl_int status = next(kernel, device, name, room, value, size);
        if (succeeded(status) && name == CL_KERNEL_WORK_GROUP_SIZE && value != nullptr) {
          size_t& limit = *static_cast<size_t*>(value);
          limit = std::min(limit, largest_group_of(kernel));
        }
        return status;
      });
  intercept<&cl_icd_dispatch::clEnqueueNDRangeKernel>(
      table, [](auto next, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                const size_t* offset, const size_t* global, const size_t* local, auto... events) {
        if (local != nullptr && local[0] > largest_group_of(kernel))
          return CL_INVALID_WORK_GROUP_SIZE;
        return next(queue, kernel, dimensions, offset, global, local, events...);
      });
}

void prefix_sources(cl_icd_dispatch& table) {
  intercept<&cl_icd_dispatch::clCreateProgramWithSource>(
      table, [](auto next, cl_context context, cl_uint count, const char** sources,
                const size_t* lengths, cl_int* status) {
        const Pose& pose = pose_of(compiling_driver, context);
        std::string whole = pose.coarse_sampler ? kCoarseSampler : "";
        if (pose.embedded) whole += kNo64BitTypes;
        for (cl_uint i = 0; i < count; ++i) {
          const bool has_length = lengths != nullptr && lengths[i] != 0;
          whole.append(sources[i], has_length ? lengths[i] : std::strlen(sources[i]));
        }
        const char* joined = whole.c_str();
        return next(context, 1, &joined, nullptr, status);
      });
}

}  // namespace

void add_posed_compiler(cl_icd_dispatch& table) {
  compiling_driver = table;
  limit_groups(table);
  prefix_sources(table);
}

}  // namespace clvideo::layer

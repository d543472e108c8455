#include "compute/device/extensions.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "compute/device/loader.hpp"

namespace clvideo {
namespace {

template <typename Function>
void look_up(const cl::Device& device, const char* name, Function& function) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  function = reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform(), name));
}

}  // namespace

bool has_extension(const cl::Device& device, std::string_view name) {
  const std::string names = device.getInfo<CL_DEVICE_EXTENSIONS>();
  return std::ranges::count(split(names, ' '), name) > 0;
}

HostUsm::HostUsm(const cl::Device& device) {
  if (!has_extension(device, "cl_intel_unified_shared_memory")) return;
  cl_bitfield capabilities = 0;
  device.getInfo(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, &capabilities);
  look_up(device, "clMemBlockingFreeINTEL", free);
  look_up(device, "clSetKernelArgMemPointerINTEL", set_argument);
  if (capabilities != 0 && free != nullptr && set_argument != nullptr)
    look_up(device, "clHostMemAllocINTEL", allocate);
}

ExternalMemory::ExternalMemory(const cl::Device& device) {
  if (!has_extension(device, kExtension) || newer_calls().create_buffer_with_properties == nullptr)
    return;
  look_up(device, "clEnqueueReleaseExternalMemObjectsKHR", release);
  if (release != nullptr) look_up(device, "clEnqueueAcquireExternalMemObjectsKHR", acquire);
}

}  // namespace clvideo

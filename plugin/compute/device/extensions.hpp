// The OpenCL extensions in use. Their functions are null on a device that lacks them.
#pragma once

#include "compute/device/opencl.hpp"

namespace clvideo {

bool has_extension(const cl::Device& device, std::string_view name);

// cl_intel_unified_shared_memory's host memory.
struct HostUsm {
  explicit HostUsm(const cl::Device& device);

  void* (*allocate)(cl_context, const cl_properties*, size_t size, cl_uint alignment,
                    cl_int*) = nullptr;
  cl_int (*free)(cl_context, void*) = nullptr;
  cl_int (*set_argument)(cl_kernel, cl_uint index, const void*) = nullptr;
};

// cl_khr_external_memory_opaque_fd.
struct ExternalMemory {
  static constexpr std::string_view kExtension = "cl_khr_external_memory_opaque_fd";
  // Older headers lack these, or have other names for them.
  static constexpr cl_properties kOpaqueDescriptor = 0x2060;
  static constexpr cl_properties kDeviceList = 0x2051;
  using Handover = cl_int (*)(cl_command_queue, cl_uint count, const cl_mem*, cl_uint waits,
                              const cl_event*, cl_event*);

  explicit ExternalMemory(const cl::Device& device);

  Handover acquire = nullptr;
  Handover release = nullptr;
};

}  // namespace clvideo

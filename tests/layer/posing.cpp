#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "pose.hpp"
#include "stages.hpp"

namespace clvideo::layer {
namespace {

constexpr cl_ulong kLittleMemory = 16 << 20;
constexpr cl_ulong kLittleAllocation = 4 << 20;
constexpr size_t kLittleImage = 1024;

cl_icd_dispatch real_driver;
std::atomic<size_t> bytes_allocated = 0;

template <typename Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string old_version() {
  return bytes_of("OpenCL 1.2 posed");
}

cl_int answer(const std::string& bytes, size_t room, void* value, size_t* size) {
  if (value != nullptr && room < bytes.size()) return CL_INVALID_VALUE;
  if (value != nullptr) std::ranges::copy(bytes, static_cast<char*>(value));
  if (size != nullptr) *size = bytes.size();
  return CL_SUCCESS;
}

std::optional<std::string> posed_info(cl_device_id device, cl_device_info name) {
  const Pose& pose = pose_of(device);
  const bool is_amd = pose.amd_card || pose.amd_apu;
  const auto when = [](bool applies, const std::string& bytes) {
    return applies ? std::optional(bytes) : std::nullopt;
  };
  switch (name) {
    case CL_DEVICE_TYPE:
      return when(pose.is_gpu() || pose.cpu,
                  bytes_of<cl_device_type>(pose.cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU));
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return when(pose.is_gpu() || pose.cpu,
                  bytes_of<cl_bool>(pose.discrete || pose.amd_apu ? CL_FALSE : CL_TRUE));
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return when(pose.is_gpu(), bytes_of<cl_ulong>(32 << 10));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return when(pose.is_gpu(), bytes_of<size_t>(256));
    case CL_DEVICE_SVM_CAPABILITIES:
      return when(pose.is_gpu() || pose.no_svm,
                  bytes_of<cl_bitfield>(pose.no_svm ? 0 : CL_DEVICE_SVM_COARSE_GRAIN_BUFFER));
    case CL_DEVICE_EXTENSIONS:
      if (is_amd) return bytes_of("cl_amd_device_attribute_query");
      return when(pose.external, bytes_of("cl_khr_external_memory_opaque_fd cl_khr_pci_bus_info"));
    case CL_DEVICE_NAME:
      return when(is_amd, pose.amd_apu ? bytes_of("gfx1036:xnack-") : bytes_of("gfx1100"));
    case CL_DEVICE_BOARD_NAME_AMD:
      return when(is_amd, pose.amd_apu ? bytes_of("AMD Radeon Graphics")
                                       : bytes_of("AMD Radeon RX 7900 XTX"));
    case CL_DEVICE_PROFILE:
      return when(pose.embedded, bytes_of("EMBEDDED_PROFILE"));
    case CL_DEVICE_PCI_BUS_INFO_KHR:
      return when(pose.external,
                  bytes_of(cl_device_pci_bus_info_khr{
                      .pci_bus = static_cast<cl_uint>(kFirstPosedBus + position_of(device))}));
    case CL_DEVICE_VERSION:
      return when(pose.opencl12, old_version());
    case CL_DEVICE_IMAGE_SUPPORT:
      return when(pose.no_images, bytes_of<cl_bool>(CL_FALSE));
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return when(pose.little_memory, bytes_of(kLittleMemory));
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return when(pose.little_memory, bytes_of(kLittleAllocation));
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
      return when(pose.little_memory, bytes_of(kLittleImage));
    default:
      return std::nullopt;
  }
}

std::optional<std::string> posed_platform_info(cl_platform_info name) {
  if (name == CL_PLATFORM_VERSION && any_pose_has(&Pose::opencl12)) return old_version();
  if (name != CL_PLATFORM_NAME) return std::nullopt;
  if (any_pose_has(&Pose::nvidia)) return bytes_of("NVIDIA CUDA");
  if (any_pose_has(&Pose::intel)) return bytes_of("Intel(R) OpenCL Graphics (integrated)");
  return std::nullopt;
}

bool offers(const Pose& pose, cl_mem_flags flags, const cl_image_format& format) {
  const bool has_few =
      pose.few_formats || (pose.read_only_formats && (flags & CL_MEM_READ_ONLY) == 0);
  return !pose.no_images && (!has_few || format.image_channel_order == CL_RGBA);
}

// Takes the memory back if it does not fit beside what is allocated already.
cl_mem within_budget(cl_context context, cl_mem memory, cl_int* status) {
  if (memory == nullptr || !pose_of(real_driver, context).little_memory) return memory;
  size_t size = 0;
  real_driver.clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, nullptr);
  real_driver.clSetMemObjectDestructorCallback(
      memory, [](cl_mem, void* freed) { bytes_allocated -= reinterpret_cast<size_t>(freed); },
      reinterpret_cast<void*>(size));
  if ((bytes_allocated += size) <= kLittleMemory && size <= kLittleAllocation) return memory;
  real_driver.clReleaseMemObject(memory);
  return refuse<cl_mem>(CL_MEM_OBJECT_ALLOCATION_FAILURE, status);
}

void pose_in_queries(cl_icd_dispatch& table) {
  intercept<&cl_icd_dispatch::clGetPlatformInfo>(
      table, [](auto next, cl_platform_id platform, cl_platform_info name, auto... result) {
        const std::optional<std::string> posed = posed_platform_info(name);
        return posed ? answer(*posed, result...) : next(platform, name, result...);
      });
  intercept<&cl_icd_dispatch::clGetDeviceInfo>(
      table, [](auto next, cl_device_id device, cl_device_info name, auto... result) {
        const Pose& pose = pose_of(device);
        if (pose.opencl12 && name == CL_DEVICE_SVM_CAPABILITIES) return CL_INVALID_VALUE;
        const std::optional<std::string> posed = posed_info(device, name);
        return posed ? answer(*posed, result...) : next(device, name, result...);
      });
  intercept<&cl_icd_dispatch::clGetSupportedImageFormats>(
      table, [](auto next, cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                cl_uint room, cl_image_format* formats, cl_uint* count) {
        std::vector<cl_image_format> all(1024);
        cl_uint found = 0;
        const cl_int status = next(context, flags, type, all.size(), all.data(), &found);
        all.resize(found);
        const Pose& pose = pose_of(real_driver, context);
        std::erase_if(all,
                      [&](const cl_image_format& format) { return !offers(pose, flags, format); });
        if (formats != nullptr)
          std::copy_n(all.begin(), std::min<size_t>(room, all.size()), formats);
        if (count != nullptr) *count = all.size();
        return status;
      });
}

void pose_in_allocations(cl_icd_dispatch& table) {
  intercept<&cl_icd_dispatch::clCreateBuffer>(
      table, [](auto next, cl_context context, auto... rest) {
        return within_budget(context, next(context, rest...), argument_of_type<cl_int*>(rest...));
      });
  intercept<&cl_icd_dispatch::clCreateImage>(
      table, [](auto next, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                const cl_image_desc* shape, void* host, cl_int* status) {
        const Pose& pose = pose_of(real_driver, context);
        if (!offers(pose, flags, *format))
          return refuse<cl_mem>(CL_IMAGE_FORMAT_NOT_SUPPORTED, status);
        if (pose.little_memory && std::max(shape->image_width, shape->image_height) > kLittleImage)
          return refuse<cl_mem>(CL_INVALID_IMAGE_SIZE, status);
        return within_budget(context, next(context, flags, format, shape, host, status), status);
      });
  intercept<&cl_icd_dispatch::clSVMAlloc>(table, [](auto next, cl_context context, auto... rest) {
    const Pose& pose = pose_of(real_driver, context);
    if (pose.opencl12 || pose.no_svm) abort_for("clSVMAlloc on a device without SVM");
    return next(context, rest...);
  });
  intercept<&cl_icd_dispatch::clCreateCommandQueueWithProperties>(
      table, [](auto next, cl_context context, cl_device_id device, auto... rest) {
        if (pose_of(device).opencl12) abort_for("an OpenCL 2.0 call on a 1.2 device");
        return next(context, device, rest...);
      });
}

}  // namespace

void add_posing(cl_icd_dispatch& table) {
  real_driver = table;
  pose_in_queries(table);
  pose_in_allocations(table);
}

}  // namespace clvideo::layer

#include "compute/device/drivers.hpp"

#include <dlfcn.h>

#include <mutex>

#include "base/text.hpp"
#include "compute/device/extensions.hpp"
#include "compute/device/forking.hpp"
#include "compute/device/loader.hpp"
#include "compute/device/pocl_cache.hpp"
#include "compute/device/signal_handlers.hpp"

namespace clvideo {
namespace {

// The version string is no guide: NVIDIA and PoCL have SVM and report OpenCL C 1.2.
Svm svm_of(const cl::Device& device) {
  if (newer_calls().svm_alloc == nullptr) return Svm::none;
  cl_device_svm_capabilities capabilities = 0;
  const cl_int status = clGetDeviceInfo(device(), CL_DEVICE_SVM_CAPABILITIES, sizeof capabilities,
                                        &capabilities, nullptr);
  if (status != CL_INVALID_VALUE) check(status, "clGetDeviceInfo");
  if ((capabilities & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0) return Svm::fine;
  return (capabilities & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0 ? Svm::coarse : Svm::none;
}

// Older ROCm says of these that they have memory of their own.
bool is_amd_apu(std::string_view name) {
  constexpr std::array<std::string_view, 11> chips{"gfx801",  "gfx810",  "gfx902",  "gfx909",
                                                   "gfx90c",  "gfx1033", "gfx1035", "gfx1036",
                                                   "gfx1103", "gfx1150", "gfx1151"};
  return std::ranges::count(chips, name.substr(0, name.find(':'))) > 0;
}

DeviceKind kind_of(const cl::Device& device, std::string_view name) {
  if ((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) == 0) return DeviceKind::cpu;
  cl_bool unified = CL_FALSE;
  device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
  return unified == CL_TRUE || is_amd_apu(name) ? DeviceKind::integrated : DeviceKind::discrete;
}

std::optional<PciAddress> pci_address_of(const cl::Device& device) {
  if (!has_extension(device, "cl_khr_pci_bus_info")) return std::nullopt;
  cl_device_pci_bus_info_khr bus{};
  device.getInfo(CL_DEVICE_PCI_BUS_INFO_KHR, &bus);
  return PciAddress{static_cast<int>(bus.pci_domain), static_cast<int>(bus.pci_bus),
                    static_cast<int>(bus.pci_device)};
}

std::string board_of(const cl::Device& device) {
  if (!has_extension(device, "cl_amd_device_attribute_query")) return "";
  // The driver gives a whole array, with the name at its start.
  // NOLINTNEXTLINE(readability-redundant-string-cstr)
  return std::string(trimmed(device.getInfo<CL_DEVICE_BOARD_NAME_AMD>().c_str()));
}

bool is_usable(const cl::Device& device) {
  const std::string version = device.getInfo<CL_DEVICE_VERSION>();
  return !version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1") &&
         device.getInfo<CL_DEVICE_AVAILABLE>() == CL_TRUE &&
         device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_TRUE;
}

}  // namespace

Quirks quirks_of(std::string_view platform) {
  if (platform.starts_with("NVIDIA")) {
    return {.last_event_reports_all = true,
            .skips_kernels_after_failure = true,
            .is_polled = true,
            .prefers_buffers = true,
            .sampler_gains_nothing = true,
            .has_fine_sampler = true,
            .compiles_in_parallel = true};
  }
  // " (integrated)" or " (discrete)" may follow.
  if (platform.starts_with("Intel") && platform.find("Graphics") != std::string_view::npos)
    return {.takes_whole_lines = true, .has_few_registers = true};
  return {.shares_only_host_pointers = platform == "rusticl"};
}

DeviceInfo describe(const cl::Device& device) {
  const auto side = [](size_t pixels) {
    return static_cast<int>(std::min<size_t>(pixels, 1 << 30));
  };
  DeviceInfo info;
  info.name = trimmed(device.getInfo<CL_DEVICE_NAME>());
  info.board = board_of(device);
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  info.platform = platform.getInfo<CL_PLATFORM_NAME>();
  info.platform_vendor = platform.getInfo<CL_PLATFORM_VENDOR>();
  info.version = trimmed(device.getInfo<CL_DEVICE_VERSION>());
  info.kind = kind_of(device, info.name);
  info.svm = svm_of(device);
  info.images = device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_TRUE;
  if (info.images) {
    info.largest_image = {side(device.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>()),
                          side(device.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>())};
  }
  info.memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  info.largest_allocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  info.local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  info.largest_group = std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0));
  info.pci_address = pci_address_of(device);
  info.quirks = quirks_of(info.platform);
  info.quirks.needs_widest_launch_first = info.platform_vendor == "The pocl project";
  return info;
}

DeviceList list_devices() {
  check_not_forked();
  // Drivers initialise on their first call, and some do not survive two threads making it.
  static std::mutex first_call;
  const std::lock_guard lock(first_call);
  static std::once_flag cache_checked;
  std::call_once(cache_checked, ensure_writable_pocl_cache);
  const KeepSignalHandlers as_drivers_start;

  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR && error.err() != CL_INVALID_VALUE) throw;
  }
  DeviceList list;
  std::vector<std::pair<DeviceInfo, cl::Device>> found;
  for (const cl::Platform& platform : platforms) {
    try {
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device& device : devices) {
        if (is_usable(device)) found.emplace_back(describe(device), device);
      }
    } catch (const cl::Error& error) {
      // A broken or empty platform must not hide the others.
      if (error.err() == CL_DEVICE_NOT_FOUND) continue;
      list.failure = text("An OpenCL driver is installed but failed (", error.what(), " gave ",
                          error.err(), "). ");
    }
  }
  std::ranges::stable_sort(found, is_preferred, &std::pair<DeviceInfo, cl::Device>::first);
  for (auto& [info, handle] : found) {
    list.infos.push_back(std::move(info));
    list.handles.push_back(std::move(handle));
  }
  return list;
}

std::string no_driver_advice() {
  return text(
      "No OpenCL device was found. Install the driver for your GPU (nvidia-opencl-icd, "
      "intel-opencl-icd, or mesa-opencl-icd for AMD), or pocl-opencl-icd to run on the CPU. PoCL "
      "also needs a writable cache: set POCL_CACHE_DIR if HOME is read-only.",
      unregistered_nvidia_advice({}).value_or(""));
}

std::optional<std::string> unregistered_nvidia_advice(std::span<const DeviceInfo> devices) {
  const auto is_nvidia = [](const DeviceInfo& device) {
    return device.platform.starts_with("NVIDIA");
  };
  if (std::ranges::any_of(devices, is_nvidia)) return std::nullopt;
  void* library = dlopen("libnvidia-opencl.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return std::nullopt;
  dlclose(library);
  return " NVIDIA's OpenCL library is installed but offers no device; in a container it is often "
         "not registered. Run: mkdir -p /etc/OpenCL/vendors && "
         "echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd";
}

}  // namespace clvideo

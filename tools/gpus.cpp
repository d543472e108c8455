#include "gpus.hpp"

#include <fcntl.h>
#include <glib.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/text.hpp"
#include "compute/device/drivers.hpp"

namespace clvideo::info {
namespace {

struct Vendor {
  std::array<std::string_view, 2> kernel_drivers;
  const char* advice;
  bool is_nvidia = false;  // whose OpenCL does not go through /dev/dri
};

// docs/drivers.md has the same in a table.
constexpr std::array kVendors{
    Vendor{
        {"i915", "xe"},
        "For an Intel GPU, install intel-opencl-icd. A GPU that is newer than that package needs "
        "a later release of Intel's compute-runtime."},
    Vendor{
        {"amdgpu"},
        "For an AMD GPU on Ubuntu 24.04, install mesa-opencl-icd and set RUSTICL_ENABLE=radeonsi. "
        "Debian 12's Mesa cannot do that, even from backports: install AMD's ROCm there, which "
        "also needs access to /dev/kfd."},
    Vendor{{"panfrost", "panthor"},
           "For an Arm Mali GPU, install mesa-opencl-icd and set RUSTICL_ENABLE=panfrost. A Mali "
           "on the panthor kernel driver needs a later Mesa than Debian 12's."},
    Vendor{{"nvidia", "nouveau"},
           "For an NVIDIA GPU, install NVIDIA's own driver. Its OpenCL is in nvidia-opencl-icd on "
           "Debian 12 (non-free), and on Ubuntu 24.04 in libnvidia-compute-N, where N is the "
           "driver's version.",
           true},
};

constexpr const char* kCpuAdvice =
    "No OpenCL device was found. To run on the CPU, install pocl-opencl-icd. It needs a writable "
    "cache: set POCL_CACHE_DIR if HOME is read-only.";

// Only opening it shows a container's own limits.
std::optional<std::string> access_advice(const Gpu& gpu) {
  const int descriptor = open(gpu.node.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor >= 0) {
    close(descriptor);
    return std::nullopt;
  }
  const int reason = errno;
  const std::string cause =
      text(gpu.node.string(), " cannot be opened (", g_strerror(reason), ").");
  struct stat status {};
  if (reason != EACCES || stat(gpu.node.c_str(), &status) != 0)
    return cause + " Start a container with --device /dev/dri.";
  const group* owner = getgrgid(status.st_gid);
  const std::string in_container = text(" Start a container with --group-add ", status.st_gid, ".");
  if (owner == nullptr) return cause + in_container;
  if (status.st_gid == 0) {
    return cause + " Have udev give it to the group render, and join that group. " +
           "Start a container as root.";
  }
  return text(cause, in_container, " Otherwise run this, and log in again:\nsudo usermod -aG ",
              owner->gr_name, " \"$USER\"");
}

}  // namespace

std::vector<Gpu> list_gpus(const std::filesystem::path& root) {
  std::vector<Gpu> gpus;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(root / "sys/class/drm", absent)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("renderD")) continue;
    gpus.push_back(
        {root / "dev/dri" / name,
         std::filesystem::read_symlink(entry.path() / "device/driver", absent).filename()});
  }
  std::ranges::sort(gpus, {}, &Gpu::node);
  return gpus;
}

std::vector<std::string> driver_advice(std::span<const Gpu> gpus,
                                       std::span<const DeviceInfo> devices) {
  std::vector<std::string> advice;
  const std::optional<std::string> unregistered = unregistered_nvidia_advice(devices);
  if (devices.empty()) {
    advice.push_back(kCpuAdvice + unregistered.value_or(""));
  } else if (unregistered) {
    advice.emplace_back(trimmed(*unregistered));
  }
  if (std::ranges::count(devices, DeviceKind::cpu, &DeviceInfo::kind) < std::ssize(devices))
    return advice;

  for (const Vendor& vendor : kVendors) {
    bool is_present = false;
    for (const Gpu& gpu : gpus) {
      if (gpu.kernel_driver.empty() ||
          std::ranges::count(vendor.kernel_drivers, gpu.kernel_driver) == 0)
        continue;
      is_present = true;
      if (const auto access = vendor.is_nvidia ? std::nullopt : access_advice(gpu))
        advice.push_back(*access);
    }
    if (unregistered && vendor.is_nvidia) continue;
    // A machine that shows no GPU may still have one whose kernel driver is missing.
    if (is_present || (gpus.empty() && devices.empty())) advice.emplace_back(vendor.advice);
  }
  return advice;
}

}  // namespace clvideo::info

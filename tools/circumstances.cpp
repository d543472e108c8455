#include "circumstances.hpp"

#include <sys/utsname.h>

#include "base/text.hpp"
#include "compute/device/drivers.hpp"
#include "pipeline/holders.hpp"

namespace clvideo::info {
namespace {

std::string operating_system() {
  const StringPtr name(g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME));
  utsname kernel{};
  uname(&kernel);
  return text(name ? name.get() : kernel.sysname, ", kernel ", kernel.release, ", ",
              kernel.machine);
}

// By name, because the rest of the environment may hold secrets.
std::string driver_variables() {
  std::string set;
  for (const char* name : {"GST_CLVIDEO_DEVICE", "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES",
                           "OPENCL_LAYERS", "RUSTICL_ENABLE", "RUSTICL_FEATURES",
                           "HSA_OVERRIDE_GFX_VERSION", "CUDA_VISIBLE_DEVICES", "POCL_DEVICES"}) {
    if (const char* value = g_getenv(name)) set += text(name, "=", value, " ");
  }
  return set;
}

// Drivers pad their lists with spaces.
std::string in_single_spaces(const std::string& padded) {
  std::istringstream words(padded);
  std::string joined;
  for (std::string word; words >> word;) joined += (joined.empty() ? "" : " ") + word;
  return joined.empty() ? "none" : joined;
}

void add_driver(size_t index, Circumstances& facts) {
  const DeviceList list = list_devices();
  const cl::Device& device = list.handles.at(index);
  const DeviceInfo& info = list.infos.at(index);
  facts.emplace_back(
      "driver", text(device.getInfo<CL_DEVICE_VENDOR>(), " ", device.getInfo<CL_DRIVER_VERSION>()));
  facts.emplace_back("language", text(trimmed(device.getInfo<CL_DEVICE_OPENCL_C_VERSION>()), ", ",
                                      device.getInfo<CL_DEVICE_PROFILE>()));
  facts.emplace_back(
      "limits", text(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(), " compute units, groups of ",
                     info.largest_group, ", ", info.local_memory >> 10, " KiB of local memory, ",
                     info.largest_allocation >> 20, " MiB in one piece"));
  facts.emplace_back("extensions", in_single_spaces(device.getInfo<CL_DEVICE_EXTENSIONS>()));
}

}  // namespace

Circumstances circumstances_of(const Survey& survey) {
  std::string kernel_drivers;
  for (const Gpu& gpu : survey.gpus) kernel_drivers += gpu.kernel_driver + " ";
  Circumstances facts{{"clvideo", VERSION},
                      {"gstreamer", StringPtr(gst_version_string()).get()},
                      {"system", operating_system()},
                      {"kernel-drivers", in_single_spaces(kernel_drivers)},
                      {"variables", in_single_spaces(driver_variables())}};
  try {
    if (survey.chosen) add_driver(*survey.chosen, facts);
  } catch (...) {
    facts.emplace_back("driver-error", current_error().what());
  }
  return facts;
}

}  // namespace clvideo::info

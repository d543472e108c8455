// Any text for `device` gives one of the devices, or an error that there is no such device.
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "base/error.hpp"
#include "compute/device/device_choice.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace clvideo;
  static const std::vector<DeviceInfo> all{
      {.name = "GeForce RTX 4090", .kind = DeviceKind::discrete},
      {.name = "Iris® Xe", .kind = DeviceKind::integrated},
      {.name = "", .kind = DeviceKind::cpu}};
  for (size_t count = 0; count <= all.size(); ++count) {
    try {
      const std::string_view wanted(reinterpret_cast<const char*>(data), size);
      if (choose_device({all.data(), count}, wanted) >= count) std::abort();
    } catch (const Error& error) {
      if (error.failure() != Failure::no_device) std::abort();
    }
  }
  return 0;
}

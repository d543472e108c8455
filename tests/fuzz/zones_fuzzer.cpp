// Any text for `regions` gives zones that can be drawn, or an error about the settings.
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "plan/error.hpp"
#include "plan/regions/zones.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace clvideo;
  try {
    for (const Zone& zone : parse_zones({reinterpret_cast<const char*>(data), size})) {
      const Box box = zone.in({32767, 1});
      const bool is_finite = std::isfinite(box.x + box.y + box.width + box.height);
      if (!is_finite || box.width < 0 || box.height < 0) std::abort();
    }
  } catch (const Error& error) {
    if (error.failure() != Failure::settings) std::abort();
  }
  return 0;
}

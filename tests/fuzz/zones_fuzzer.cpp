// Any text for `regions` gives zones that can be drawn, or an error about the settings.
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "shapes/polygon.hpp"
#include "shapes/zones.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace clvideo;
  try {
    const auto zones = parse_zones({reinterpret_cast<const char*>(data), size});
    for (const Zone& zone : zones.value_or(std::vector<Zone>())) {
      if (zone.is_polygon()) draw_polygon(zone.in({40, 30}).polygon, {0.5, 0}, Rect::of({40, 30}));
      const Box box = zone.in({32767, 1}).box;
      const bool is_finite = std::isfinite(box.x + box.y + box.width + box.height);
      if (!is_finite || box.width < 0 || box.height < 0) std::abort();
    }
  } catch (const Error& error) {
    if (error.failure() != Failure::settings) std::abort();
  }
  return 0;
}

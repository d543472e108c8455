// Any text for `roi` is read, and a type listed beside it is always selected.
#include <cstdint>
#include <cstdlib>

#include "elements/clblur/roi_types.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string typed(reinterpret_cast<const char*>(data), size);
  const clvideo::RoiTypes types("'Face'," + typed);
  types.selects(typed.c_str());
  if (!types.selects("face")) std::abort();
  return 0;
}

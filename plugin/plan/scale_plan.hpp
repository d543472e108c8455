#pragma once

#include <optional>

#include "plan/blur_filter.hpp"
#include "plan/scaler.hpp"

namespace clvideo {

// The picture again, enlarged and blurred, in place of borders of one colour.
struct Backdrop {
  Rect placement;
  double sigma = 0;

  bool operator==(const Backdrop&) const = default;
};

struct ScaleRequest {
  Picture input;
  Picture output;
  Framing framing;
  ScalerSettings scaler;
  uint32_t border_color = 0xff000000;
  std::optional<Backdrop> backdrop;
  bool swaps_fields = false;  // each of the output's comes from the input's other one

  bool operator==(const ScaleRequest&) const = default;
};

Plan plan_scale(const ScaleRequest& request, BlurFilters& filters);

}  // namespace clvideo

#pragma once

#include <optional>

#include "plan/blur/blur_filter.hpp"
#include "plan/scale/scaler.hpp"

namespace clvideo {

// The picture again, enlarged and blurred, in place of borders of one colour.
struct Backdrop {
  Rect placement;
  double sigma = 0;

  bool operator==(const Backdrop&) const = default;
};

struct Scaling {
  Framing framing;
  ScalerSettings scaler;
  uint32_t border_color = 0xff000000;
  std::optional<Backdrop> backdrop;
  bool swaps_fields = false;  // each of the output's comes from the input's other one

  bool operator==(const Scaling&) const = default;
};

// Writes all of `to`, borders included. First call builder.keep(filters.begin_plan()), so that the
// plan owns the tables.
void add_scale(PlanBuilder& builder, const Operand& from, const Operand& to, const Scaling& scaling,
               BlurFilters& filters);

struct ScaleRequest {
  Picture input;
  Picture output;
  Scaling scaling;

  bool operator==(const ScaleRequest&) const = default;
};

Plan plan_scale(const ScaleRequest& request, BlurFilters& filters);

}  // namespace clvideo

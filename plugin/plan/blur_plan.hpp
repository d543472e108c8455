#pragma once

#include <optional>

#include "plan/blur_filter.hpp"
#include "plan/plan.hpp"
#include "plan/regions/regions.hpp"

namespace clvideo {

struct BlurRequest {
  Picture input;
  Picture output;  // the same, but for its spare chroma row
  BlurSettings settings;
  std::optional<Selection> selection;  // none at all, as against an empty one: the whole frame
  // On a discrete GPU a launch costs the host more than most kernels take.
  bool saves_launches = false;

  bool operator==(const BlurRequest&) const = default;
};

Plan plan_blur(const BlurRequest& request, BlurFilters& filters, MaskCache& masks);

}  // namespace clvideo

#pragma once

#include <optional>
#include <vector>

#include "plan/blur_filter.hpp"
#include "plan/plan.hpp"
#include "plan/regions/regions.hpp"

namespace clvideo {

struct BlurRequest {
  Picture picture;
  BlurSettings settings;
  std::optional<std::vector<Box>> boxes;  // none at all, as against an empty list: the whole frame

  bool operator==(const BlurRequest&) const = default;
};

Plan plan_blur(const BlurRequest& request, BlurFilters& filters);

}  // namespace clvideo

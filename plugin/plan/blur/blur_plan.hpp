#pragma once

#include <optional>

#include "plan/blur/blur_filter.hpp"
#include "plan/blur/regions.hpp"
#include "plan/operand.hpp"

namespace clvideo {

struct Blurring {
  BlurSettings settings;
  // Without one, the whole frame is blurred. With an empty one, nothing is.
  std::optional<Selection> selection;
  // On a discrete GPU a launch costs the host more than most kernels take.
  bool saves_launches = false;

  bool operator==(const Blurring&) const = default;
};

// Writes all of `to`, whose picture is that of `from` but for a spare chroma row. If the blur would
// change nothing, it adds no pass and returns false. First call builder.keep(filters.begin_plan()),
// so that the plan owns the tables.
bool add_blur(PlanBuilder& builder, const Operand& from, const Operand& to,
              const Blurring& blurring, BlurFilters& filters, MaskCache& masks);

struct BlurRequest {
  Picture input;
  Picture output;
  Blurring blurring;

  bool operator==(const BlurRequest&) const = default;
};

// The plan is empty if the frame can go through as it is.
Plan plan_blur(const BlurRequest& request, BlurFilters& filters, MaskCache& masks);

}  // namespace clvideo

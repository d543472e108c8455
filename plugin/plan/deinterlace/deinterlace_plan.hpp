#pragma once

#include "picture/picture.hpp"
#include "plan/plan.hpp"

namespace clvideo {

struct DeinterlaceRequest {
  // The input that has each field, from two before the one that is shown to two after it.
  using Timeline = std::array<std::optional<int>, Deinterlace::kFields>;

  std::vector<Picture> inputs;
  Picture output;
  Deinterlace::Method method = Deinterlace::Method::bwdif;
  int parity = 0;  // of the field that is shown
  Timeline fields;

  bool operator==(const DeinterlaceRequest&) const = default;
};

Plan plan_deinterlace(const DeinterlaceRequest& request);

}  // namespace clvideo

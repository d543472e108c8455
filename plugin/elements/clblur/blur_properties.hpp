#pragma once

#include <optional>
#include <vector>

#include "base/error.hpp"
#include "elements/clblur/roi_types.hpp"
#include "elements/common/properties.hpp"
#include "plan/blur/regions.hpp"
#include "shapes/zones.hpp"

namespace clvideo {

enum class OnEmpty { pass, cover };

struct BlurProperties final : Settings {
  static std::vector<GParamSpec*> specs();
  static std::unique_ptr<Settings> read(const Properties::Reader& read);

  // Throws if `regions` is malformed.
  void check_zones() const;
  // False if the whole frame is to be covered.
  bool has_regions() const { return lists_zones || !roi.empty(); }

  BlurSettings blur;
  bool lists_zones = true;  // if only "none"
  std::vector<Zone> zones;
  std::optional<Error> zones_error;
  RoiTypes roi;
  unsigned roi_hold = 0;
  float min_confidence = 0;
  bool keeps_tags = false;
  OnEmpty on_empty = OnEmpty::pass;
};

}  // namespace clvideo

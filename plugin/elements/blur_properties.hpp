#pragma once

#include <optional>
#include <vector>

#include "elements/properties.hpp"
#include "plan/error.hpp"
#include "plan/regions/regions.hpp"
#include "plan/regions/zones.hpp"

namespace clvideo {

struct BlurProperties final : Settings {
  static std::vector<GParamSpec*> specs();
  static std::unique_ptr<Settings> read(const Properties::Reader& read);

  // Throws if `regions` is malformed.
  void check_zones() const;
  // False if the whole frame is to be covered.
  bool has_regions() const { return !zones.empty() || zones_error || !roi_types.empty(); }
  bool selects(GQuark roi_type) const;

  BlurSettings blur;
  std::vector<Zone> zones;
  std::optional<Error> zones_error;
  std::vector<std::string> roi_types;
  unsigned roi_hold = 0;
};

}  // namespace clvideo

// What clscale and clregions have to tell clblur, and an ROI meta cannot hold.
#pragma once

#include <gst/gst.h>

#include <map>
#include <optional>
#include <tuple>

#include "plan/regions/shape.hpp"

namespace clvideo {

struct ExtraRegions {
  // An ROI meta's type and rectangle. Once somebody moves or removes it, its shape no longer
  // counts.
  using RoiKey = std::tuple<GQuark, int, int, int, int>;
  static RoiKey key(GQuark type, const Rect& area) {
    return {type, area.x.begin, area.x.end, area.y.begin, area.y.end};
  }

  std::multimap<RoiKey, Shape> behind_rois;  // boxes before they were cut, and their masks
  Detections others;                         // masks with no box, and copies in borders
};

void register_region_metas();
bool is_extra_regions_meta(const GstMeta* meta);
// Null if the buffer has none.
const ExtraRegions* extra_regions_of(GstBuffer* buffer);
// To those that the buffer has.
void add_extra_regions(GstBuffer* buffer, ExtraRegions extra);

// The mark has no place in the picture, so stock elements keep it.
void mark_unknown(GstBuffer* buffer, Unknown reason);
std::optional<Unknown> unknown_mark_of(GstBuffer* buffer);

}  // namespace clvideo

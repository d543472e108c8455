// What clscale and clregions have to tell clblur, and an ROI meta cannot hold.
#pragma once

#include <gst/gst.h>

#include <map>
#include <optional>
#include <tuple>

#include "shapes/shape.hpp"

namespace clvideo {

constexpr const char* kLostFraming =
    "An element has scaled or remade a frame without saying where its picture went. Scale with "
    "clscale, or before the detector's tee or after clblur.";

// clregions' word that these are all of a frame's regions.
struct Mark {
  Size frame;                   // that their positions are in
  bool is_seen_turned = false;  // a detector saw the picture turned or mirrored
};

struct ExtraRegions {
  // An ROI meta's type and rectangle.
  using RoiKey = std::tuple<GQuark, int, int, int, int>;
  static RoiKey key(GQuark type, const Rect& area) {
    return {type, area.x.begin, area.x.end, area.y.begin, area.y.end};
  }

  // Boxes before they were cut, with their masks and sweeps. Without a mark, each counts for as
  // long as nobody moves or removes its ROI meta. With one, the ROI metas are a courtesy.
  std::multimap<RoiKey, Detection> behind_rois;
  Detections others;  // masks with no box, and copies in borders
  std::optional<Mark> mark;
};

void register_region_metas();
bool is_extra_regions_meta(const GstMeta* meta);
// Null if the buffer has none.
const ExtraRegions* extra_regions_of(GstBuffer* buffer);
// To those that the buffer has.
void add_extra_regions(GstBuffer* buffer, ExtraRegions extra);
void remove_mark(GstBuffer* buffer);

// This has no place in the picture, so stock elements keep it.
void mark_unknown(GstBuffer* buffer, const Doubt& reason);
std::optional<Doubt> unknown_mark_of(GstBuffer* buffer);

}  // namespace clvideo

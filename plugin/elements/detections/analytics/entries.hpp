// The entries of a GstAnalyticsRelationMeta.
#pragma once

#include <gst/analytics/analytics.h>

#include "elements/detections/mask_frames.hpp"
#include "pipeline/holders.hpp"

#define CLVIDEO_HAS_SEGMENTATION GST_CHECK_VERSION(1, 26, 0)

namespace clvideo {

using Entry = GstAnalyticsMtd;

std::vector<Entry> entries_of(GstAnalyticsRelationMeta* meta, GstAnalyticsMtdType type);
// Whichever of the two names the other.
std::vector<Entry> related_to(const Entry& entry, GstAnalyticsMtdType type,
                              GstAnalyticsRelTypes relation = GST_ANALYTICS_REL_TYPE_ANY);

struct ObjectEntry {
  explicit ObjectEntry(Entry entry);

  GQuark type;
  Box box;          // before its rotation about its centre
  float angle = 0;  // in radians
  float confidence = -1;
  Box upright;  // round the rotated box
};

#if CLVIDEO_HAS_SEGMENTATION
struct SegmentationEntry {
  explicit SegmentationEntry(Entry entry);

  BufferPtr buffer;
  Box area;
  std::vector<guint> regions;
  std::optional<MaskLayout> layout;
};
#endif

}  // namespace clvideo

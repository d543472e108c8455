// GstAnalytics metas. These are built only with the `analytics` option.
#pragma once

#include "elements/detections/detections.hpp"

namespace clvideo {

// Appends the buffer's detections and segmentations.
void read_analytics(GstBuffer* buffer, Detections& detections);

// GStreamer's own transform refuses flips and turns, and before 1.28.3 loses detections in a copy.
// With no `move`, everything stays where it is.
void carry_analytics(GstBuffer* from, GstBuffer* to, const std::optional<Move>& move);

}  // namespace clvideo

// Detections on buffers, whichever metas hold them.
#pragma once

#include <gst/video/video.h>

#include <span>

#include "elements/detections/region_metas.hpp"

namespace clvideo {

struct Findings {
  Detections detections;
  std::optional<Doubt> doubt;
};

// Only a box of a wanted type makes up for GstAnalytics metas that this build cannot read.
Findings findings_in(GstBuffer* buffer, const std::function<bool(GQuark)>& is_wanted = {});

// Boxes become ROI metas. What lies wholly outside `picture` is left out.
void add_detections(GstBuffer* buffer, std::span<const Detection> detections, const Rect& picture,
                    std::optional<Mark> mark = std::nullopt);

// Where a framing puts what its input holds.
struct Move {
  Affine map;
  Rect picture;
  Size input;
  Size output;
  std::optional<Mark> mark;  // for the output, in place of the input's

  static Move of(const Framing& framing, Size input, Size output);
};
// Carries ROI metas, extra regions and stamps over to the frame made from `from`. If that has the
// picture again in its borders, `backdrop` tells where.
void move_detections(GstBuffer* from, GstBuffer* to, const Move& move,
                     const std::optional<Move>& backdrop);

// For one of several frames that `to` is made from. Its GstAnalytics detections become ROI metas,
// because readers look for only one such meta.
void merge_detections(GstBuffer* from, GstBuffer* to, const Move& move);
void move_stamps(GstBuffer* from, GstBuffer* to, const Move& move,
                 const std::optional<Move>& backdrop);

bool is_analytics_meta(const GstMeta* meta);

}  // namespace clvideo

// Carries a buffer's metas over to the frame made from it.
#pragma once

#include <gst/video/video.h>

#include "plan/framing.hpp"

namespace clvideo {

// For a frame in which nothing has moved.
void copy_metas(GstBuffer* from, GstBuffer* to);

struct PictureChange {
  Framing framing;
  const GstVideoInfo* input;
  const GstVideoInfo* output;
};
// Metas that point into the picture follow it; those that cannot are dropped.
void move_metas(GstBuffer* from, GstBuffer* to, const PictureChange& change);

void add_crop_meta(GstBuffer* buffer, const Rect& area);

// Detectors store a box that starts left of or above the frame as a wrapped negative number.
Box box_of(const GstVideoRegionOfInterestMeta& roi);

}  // namespace clvideo

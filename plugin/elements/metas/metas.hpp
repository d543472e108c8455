// Carries a buffer's metas over to the frame made from it.
#pragma once

#include <gst/video/video.h>

#include <optional>

#include "picture/framing.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

// For a frame in which nothing has moved.
void copy_metas(GstBuffer* from, GstBuffer* to);

// The buffer itself, or one that shares its memory.
BufferPtr with_writable_metas(BufferPtr buffer);

struct PictureChange {
  Framing framing;
  const GstVideoInfo* input;
  const GstVideoInfo* output;
  std::optional<Rect> backdrop;  // where the picture lies again, behind itself
};
// Metas that point into the picture follow it; those that cannot are dropped.
void move_metas(GstBuffer* from, GstBuffer* to, const PictureChange& change);

bool is_empty_gap(GstBuffer* buffer);
void add_crop_meta(GstBuffer* buffer, const Rect& area);

}  // namespace clvideo

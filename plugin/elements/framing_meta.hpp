// GstClvideoFramingMeta: where a frame's picture came from. docs/elements.md lists its fields.
#pragma once

#include <gst/gst.h>

#include <optional>

#include "plan/framing.hpp"

namespace clvideo {

struct FramingRecord {
  Size source;
  Affine to_source;
  Rect picture;  // in this frame

  // What holds once `framing` has moved this frame's picture.
  FramingRecord followed_by(const Framing& framing) const;
};

void register_framing_meta();
bool is_framing_meta(const GstMeta* meta);
std::optional<FramingRecord> framing_of(GstBuffer* buffer);
void add_framing_meta(GstBuffer* buffer, const FramingRecord& record);

}  // namespace clvideo

// GstClvideoFramingMeta: where a frame's picture came from. The manual lists its fields.
#pragma once

#include <gst/gst.h>

#include <optional>

#include "picture/framing.hpp"

namespace clvideo {

struct FramingRecord {
  Size source;
  Affine to_source;
  Rect picture;  // in this frame

  // For a frame with no meta.
  static FramingRecord none(Size frame) { return {frame, {}, Rect::of(frame)}; }
  // Takes the source, as a unit square, to where it lies in this frame.
  Affine source_in_frame() const {
    return to_source.inverse().after(Affine::from_unit_to(Box::of(Rect::of(source))));
  }
  // What holds once `framing` has moved this frame's picture.
  FramingRecord followed_by(const Framing& framing) const;
};

void register_framing_meta();
bool is_framing_meta(const GstMeta* meta);
std::optional<FramingRecord> framing_of(GstBuffer* buffer);
void add_framing_meta(GstBuffer* buffer, const FramingRecord& record);

}  // namespace clvideo

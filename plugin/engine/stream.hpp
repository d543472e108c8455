#pragma once

#include "memory/formats/video_formats.hpp"
#include "memory/memory_kinds.hpp"

namespace clvideo {

// One side of an element, as negotiated.
struct Stream {
  // Of raw video in one of memory_kinds().
  explicit Stream(GstCaps* fixed_caps)
      : caps(gst_caps_ref(fixed_caps), UnrefMiniObject{}),
        info(video_info_of(fixed_caps)),
        picture(picture_of(info)),
        memory(memory_kind_of(gst_caps_get_features(fixed_caps, 0))) {}

  std::shared_ptr<GstCaps> caps;
  GstVideoInfo info;
  Picture picture;
  const MemoryKind* memory;
  std::shared_ptr<GstBufferPool> proposed_pool;  // by downstream, for an output in external memory
  // If set, a frame is only room for this plane, which plans read and write in its place.
  std::optional<PlaneShape> dense;
};

}  // namespace clvideo

// The top field of interlaced video, as a progressive stream of half the height. No pixel is
// copied.
#pragma once

#include <gst/video/video.h>

#include "pipeline/holders.hpp"

namespace clvideo {

// Other caps come back as they are, but with no feature other than their memory.
CapsPtr top_field_caps(const GstCaps* caps);
// `info` describes the interlaced stream.
BufferPtr top_field_of(BufferPtr frame, const GstVideoInfo& info);

}  // namespace clvideo

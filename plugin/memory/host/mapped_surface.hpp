// Frames whose video meta has a map function of its own, as vaapi's and msdk's have. Only that
// function knows where their planes lie.
#pragma once

#include <gst/video/video.h>

#include "pipeline/holders.hpp"

namespace clvideo {

bool is_surface(GstBuffer* buffer);
// An ordinary, read-only frame of the surface's pixels, which stay mapped for as long as it lives.
BufferPtr map_surface(GstBuffer* surface, GstVideoInfo info);

}  // namespace clvideo

#pragma once

#include <gst/video/video.h>

#include "pipeline/holders.hpp"

namespace clvideo {

// A video pool that keeps to `allocator`, whichever one its users configure. It grows as needed,
// and frees what a burst leaves idle.
ObjectPtr<GstBufferPool> make_pool(GstAllocator* allocator, GstCaps* caps, size_t size,
                                   unsigned buffers);

}  // namespace clvideo

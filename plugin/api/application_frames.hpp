// The library's frames: GstBuffers over an application's pixels.
#pragma once

#include <gst/gst.h>

namespace clvideo {

// Of the first plane, which a raw frame has no video meta to tell. 0 for any other buffer.
int application_stride(GstBuffer* buffer);

}  // namespace clvideo

// Formats that kernels do not read, to and from plain planes by GStreamer's own line functions.
#pragma once

#include <gst/video/video.h>

#include "plan/plane_layout.hpp"

namespace clvideo {

// `picture` is picture_of(info), at the buffer's stored size and with this buffer's scan.
void unpack_frame(GstBuffer* buffer, const GstVideoInfo& info, const Picture& picture,
                  std::byte* planes, const FrameLayout& layout);
// `packed` has the default layout of `info`.
void pack_frame(const std::byte* planes, const FrameLayout& layout, const Picture& picture,
                const GstVideoInfo& info, std::byte* packed);

}  // namespace clvideo

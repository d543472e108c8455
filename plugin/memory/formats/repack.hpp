// Formats that kernels do not read, to and from plain planes by GStreamer's own line functions.
#pragma once

#include <gst/video/video.h>

#include "compute/planes.hpp"

namespace clvideo {

// `planes` lie in one store.
//
// `picture` is picture_of(info), at the buffer's stored size and with this buffer's scan and
// spare chroma row.
void unpack_frame(GstBuffer* buffer, const GstVideoInfo& info, const Picture& picture,
                  const Planes& planes);
// `packed` has the default layout of `info`.
void pack_frame(const Planes& planes, const Picture& picture, const GstVideoInfo& info,
                std::byte* packed);

}  // namespace clvideo

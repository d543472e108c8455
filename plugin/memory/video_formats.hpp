// GStreamer's formats in the filters' terms.
#pragma once

#include <gst/video/video.h>

#include <vector>

#include "plan/plane_layout.hpp"

namespace clvideo {

// Whether kernels read and write it as it is. The rest are repacked on the host.
bool is_native(GstVideoFormat format);
// In GStreamer's order of preference.
std::vector<GstVideoFormat> supported_formats();

// For a format that is not native, the planar picture that it is repacked to. It has no spare
// chroma row, which depends on the buffer.
Picture picture_of(const GstVideoInfo& info);
// Whether interlaced frames in this layout need Picture's spare chroma row, and have it.
bool has_room_for_spare_chroma_row(const GstVideoInfo& info);
// The planes of `picture` in the layout of `info`. For native formats only.
FrameLayout layout_of(const GstVideoInfo& info, const Picture& picture);
// Of fixed caps; 1 for a side that they lack.
Size size_in(const GstCaps* caps);
// Throws if the caps are not raw video within the limits.
GstVideoInfo video_info_of(const GstCaps* caps);

}  // namespace clvideo

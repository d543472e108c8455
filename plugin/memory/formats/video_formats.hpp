// GStreamer's formats in the filters' terms.
#pragma once

#include <gst/video/video.h>

#include <vector>

#include "picture/plane_layout.hpp"
#include "plan/operand.hpp"

namespace clvideo {

// Whether filters read and write it as it is.
bool is_native(GstVideoFormat format);
// Where the rest are turned into plain planes and back.
enum class Packing { none, on_device, on_host };
Packing packing_of(GstVideoFormat format);
// In GStreamer's order of preference.
std::vector<GstVideoFormat> supported_formats();

// For a format that is not native, the planar picture that it is repacked to. It has no spare
// chroma row, which depends on the buffer.
Picture picture_of(const GstVideoInfo& info);
// Whether interlaced frames in this layout need Picture's spare chroma row, and have it.
bool has_room_for_spare_chroma_row(const GstVideoInfo& info);
// The planes that the device is given. It is not for formats that the host packs.
FrameLayout layout_of(const GstVideoInfo& info, const Picture& picture);
// Of fixed caps; 1 for a side that they lack.
Size size_in(const GstCaps* caps);
// Throws if the caps are not raw video within the limits.
GstVideoInfo video_info_of(const GstCaps* caps);

// The parts that the caps state, with the rest from `guess` if they state none, or no matrix for
// YUV. GStreamer itself would then take none of them.
GstVideoColorimetry stated_colorimetry(const GstCaps* caps, const GstVideoInfo& info,
                                       GstVideoColorimetry guess);

}  // namespace clvideo

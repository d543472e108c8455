// Chooses the format and colours of the other side's caps.
#pragma once

#include <gst/video/video.h>

#include "elements/caps/colorimetry.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

// The one structure of `candidates`, its format fixed, that loses least of `from`.
CapsPtr with_closest_format(const GstVideoInfo& from, GstCaps* candidates,
                            const ColorSettings& light);

// Writes the input's colorimetry and chroma siting into `to` as far as it allows, because
// GStreamer's defaults for both change with the size. The format and size of `to` are fixed.
void fixate_colors(const GstVideoInfo& from, GstStructure* to, const ColorSettings& light);

}  // namespace clvideo

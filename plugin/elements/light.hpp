// When caps differ in primaries or transfer curve, and what that takes.
#pragma once

#include <gst/video/video.h>

#include <memory>

#include "plan/color.hpp"

namespace clvideo {

bool changes_light(const GstVideoColorimetry& from, const GstVideoColorimetry& to);
bool needs_tone_mapping(const GstVideoColorimetry& from, const GstVideoColorimetry& to);

// Null if the input names no curve and none has to change. Throws if it would take tone mapping.
std::shared_ptr<const LightPath> light_path(const GstVideoColorimetry& from,
                                            const GstVideoColorimetry& to);

}  // namespace clvideo

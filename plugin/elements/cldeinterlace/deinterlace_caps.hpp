#pragma once

#include "elements/cldeinterlace/deinterlace_properties.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

// Of fixed caps.
bool needs_no_deinterlacing(const GstCaps* input, const DeinterlaceProperties& settings);
// Those that the other pad can have.
CapsPtr caps_across(GstPadDirection direction, GstCaps* caps,
                    const DeinterlaceProperties& settings);

}  // namespace clvideo

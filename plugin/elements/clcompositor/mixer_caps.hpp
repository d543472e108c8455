// What clcompositor gives.
#pragma once

#include <span>

#include "pipeline/holders.hpp"

namespace clvideo {

CapsPtr mixer_output_caps();

// As compositor chooses: large enough for every picture, at the highest rate, and in the format
// that has alpha or else the most pixels.
CapsPtr fixate_mix(std::span<const ObjectPtr<GstPad>> pads, CapsPtr candidates);

}  // namespace clvideo

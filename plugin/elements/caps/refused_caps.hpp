#pragma once

#include <optional>

#include "base/error.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

// Video that one more element in front would make fit.
CapsPtr curable_caps(bool with_interlaced);

// For input caps that failed, given the element's source pad. Empty if no cure is known.
std::optional<Error> advice_on_refused(const GstCaps* caps, GstPad* source);

}  // namespace clvideo

#pragma once

#include <optional>

#include "base/error.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

// Plain video in the formats that kernels cannot read, if the element with this source pad does not
// take them. Otherwise it is empty.
CapsPtr formats_lacking_from(GstPad* source);

// Video that one more element in front would make fit, given the element's source pad.
CapsPtr curable_caps(GstPad* source, bool with_interlaced);

// For input caps that failed, given the element's source pad. Empty if no cure is known.
std::optional<Error> advice_on_refused(const GstCaps* caps, GstPad* source);

}  // namespace clvideo

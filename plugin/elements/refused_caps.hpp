#pragma once

#include <gst/gst.h>

#include <optional>

#include "plan/error.hpp"

namespace clvideo {

// For input caps that failed. Empty if they are raw video in a memory that every element reads.
std::optional<Error> advice_on_refused(const GstCaps* caps);

}  // namespace clvideo

#pragma once

#include <gst/gst.h>

#include "pipeline/holders.hpp"

namespace clvideo {

// A tag event with only what a player needs. Any other tag may hold a picture, a place or a name.
MiniObjectPtr<GstEvent> with_only_technical_tags(GstEvent* tag_event);

}  // namespace clvideo

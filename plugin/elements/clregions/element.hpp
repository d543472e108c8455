#pragma once

#include <gst/gst.h>

namespace clvideo {

GType regions_type();

}  // namespace clvideo

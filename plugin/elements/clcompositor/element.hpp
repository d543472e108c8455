#pragma once

#include <gst/gst.h>

namespace clvideo {

GType compositor_type();

}  // namespace clvideo

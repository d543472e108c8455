#pragma once

#include <gst/gst.h>

namespace clvideo {

GType tensor_type();

}  // namespace clvideo

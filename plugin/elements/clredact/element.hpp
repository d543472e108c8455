#pragma once

#include <gst/gst.h>

namespace clvideo {

GType redact_type();

}  // namespace clvideo

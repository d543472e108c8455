// The elements live in the library, so that an application and the plugin share one set of devices.
#include "gst/clvideo/clvideo.h"

#pragma GCC visibility push(default)
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, clvideo,
                  "Scales and blurs video with OpenCL", gst_clvideo_register_elements, VERSION,
                  "LGPL", PACKAGE, "Unknown package origin")
#pragma GCC visibility pop

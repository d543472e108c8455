// The device as pipelines share it.
#pragma once

#include <string>

#include "compute/device.hpp"
#include "gst/clvideo/clvideo.h"
#include "memory/holders.hpp"

namespace clvideo {

using ContextPtr = ObjectPtr<GstClvideoContext>;

const DevicePtr& device_of(GstClvideoContext* context);
// GST_CLVIDEO_DEVICE, or "auto".
std::string default_device();

// The context that the application or the pipeline gave `element` if it suits `wanted`; otherwise
// a new one, which is announced.
ContextPtr find_or_make_context(GstElement* element, const std::string& wanted);
bool answer_context_query(GstQuery* query, GstClvideoContext* context);

}  // namespace clvideo

// The device as pipelines share it.
#pragma once

#include <string>

#include "compute/device/device.hpp"
#include "gst/clvideo/clvideo.h"
#include "pipeline/holders.hpp"

namespace clvideo {

using ContextPtr = ObjectPtr<GstClvideoContext>;

// A `wrapped` context is the application's, and is not replaced when its device fails.
ContextPtr context_for(DevicePtr device, bool wrapped = false);
MiniObjectPtr<GstContext> shareable(GstClvideoContext* context, gboolean persistent);
// Of one of our elements, or a bin that has one. Null if there is none yet.
ContextPtr context_in_use_by(GstElement* element);
const DevicePtr& device_of(GstClvideoContext* context);
// GST_CLVIDEO_DEVICE, or "auto".
std::string default_device();

// The first answer to a context query, from downstream and then from upstream.
MiniObjectPtr<GstContext> ask_neighbours(GstElement* element, const char* type);
bool has_applications_context(GstElement* element);
// The context that the application or the pipeline gave `element` if it suits `wanted`; otherwise
// a new one, which is announced. Any context suits a default.
ContextPtr find_or_make_context(GstElement* element, const std::string& wanted, bool is_default);
bool answer_context_query(GstQuery* query, GstClvideoContext* context);

}  // namespace clvideo

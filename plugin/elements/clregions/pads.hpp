#pragma once

#include <gst/base/gstaggregator.h>

#include <optional>

namespace clvideo {

void add_pad_templates(GstElementClass* klass);
// Named as asked, or with the lowest free number. Null if the name is taken.
GstPad* new_side_pad(GstElement* element, GstPadTemplate* kind, const char* name);
// What `roi` selects its masks by, if it is a mask pad.
std::optional<GQuark> mask_type_of(GstPad* pad);
// Lets gst-launch-1.0 set mask_0::type.
void init_pads_as_children(gpointer child_proxy, gpointer data);

}  // namespace clvideo

#pragma once

#include <gst/gst.h>

#include <optional>

namespace clvideo {

void add_pad_templates(GstElementClass* klass);
// Named as asked, or with the lowest free number. Null if the name is taken.
GstPad* new_side_pad(GstElement* element, GstPadTemplate* kind, const char* name);
// These two read a side pad's properties. Only a mask pad has a type, which `roi` selects by.
std::optional<GQuark> mask_type_of(GstPad* pad);
bool is_set_still(GstPad* pad);
// Lets gst-launch-1.0 set mask_0::type.
void init_pads_as_children(gpointer child_proxy, gpointer data);

}  // namespace clvideo

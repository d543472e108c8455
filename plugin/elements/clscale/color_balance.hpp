#pragma once

#include <glib-object.h>

namespace clvideo {

// Puts the properties hue, saturation, brightness and contrast behind GstColorBalance.
void add_color_balance(GType type);

}  // namespace clvideo

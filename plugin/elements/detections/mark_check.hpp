// clregions marks every frame, and announces that it does. Downstream, a frame without the mark has
// therefore lost its regions, and not merely had none.
#pragma once

#include <gst/gst.h>

#include <optional>
#include <string>

#include "pipeline/holders.hpp"
#include "shapes/shape.hpp"

namespace clvideo {

// It is sticky.
MiniObjectPtr<GstEvent> new_regions_announcement();
bool is_regions_announcement(GstEvent* event);
bool has_regions_announcement(GstPad* pad);

// Belongs to the thread of one sink pad.
class MarkCheck {
 public:
  void on_event(GstEvent* event);
  // Why the regions on a frame of this size, which has come to this pad, cannot be trusted.
  std::optional<Doubt> doubt_about(GstBuffer* frame, Size size, GstPad* sink) const;

 private:
  std::string stream_;
  bool is_announced_ = false;
};

}  // namespace clvideo

// Which parts of a frame become items, and the meta that tells of them.
#pragma once

#include <gst/video/video.h>

#include "elements/cltensor/tensor_properties.hpp"

namespace clvideo {

struct TensorItem {
  Framing framing;
  GstClockTime time = GST_CLOCK_TIME_NONE;
  GQuark type = 0;
  int id = -1;
  Size source;  // upright
  Affine to_source;
};

std::vector<TensorItem> items_in(GstBuffer* frame, const GstVideoInfo& info, Orientation turn,
                                 const TensorProperties& settings);

void register_tensor_meta();
void add_tensor_meta(GstBuffer* batch, std::span<const TensorItem> items);

}  // namespace clvideo

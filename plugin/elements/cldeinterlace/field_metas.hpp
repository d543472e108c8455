// The times, flags and metas of a frame that was made from a field.
#pragma once

#include "elements/cldeinterlace/field_queue.hpp"

namespace clvideo {

// `is_blend`: pixels of the fields before and after have gone into it.
void label_frame(GstBuffer* result, const FieldQueue::Neighbourhood& around, bool is_blend,
                 bool doubles_rate);

void copy_captions(GstBuffer* from, GstBuffer* to);

}  // namespace clvideo

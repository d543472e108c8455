// The proof that two buffers were made from one frame. It is put on at a tee, before they part.
#pragma once

#include <gst/gst.h>

#include <vector>

#include "tracking/timeline.hpp"

namespace clvideo {

// A place where a buffer shows the picture that was stamped.
struct Appearance {
  Affine map;  // from that picture, as a unit square
  Box limit;   // it shows only in here

  Appearance mapped(const Affine& change) const { return {change.after(map), change(limit)}; }
};

struct Stamp {
  Moment moment;
  Size frame;                     // of the caps that the views are in
  std::vector<Appearance> views;  // the picture itself, then any copies of it in blurred borders

  // As it holds after a stock scaler that added no borders.
  Stamp scaled_to(Size size) const;
};

void register_stamp_meta();
bool is_stamp_meta(const GstMeta* meta);
// A buffer has one for each tee that has stamped it.
void add_stamp(GstBuffer* buffer, Stamp stamp);
std::vector<Stamp> stamps_on(GstBuffer* buffer);

}  // namespace clvideo

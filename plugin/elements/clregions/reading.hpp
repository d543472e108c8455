// From a side buffer to a result, and from a result to a frame.
#pragma once

#include "elements/clregions/branch.hpp"
#include "elements/detections/detections.hpp"
#include "elements/detections/stamp.hpp"

namespace clvideo {

// Belongs to the thread of one side pad.
class SideReader {
 public:
  // In the buffer's own pixels. A mask pad has a `mask_type`.
  Findings findings_in(GstBuffer* buffer, const Branch& branch, std::optional<GQuark> mask_type);

 private:
  std::optional<Detection> mask_in(GstBuffer* buffer, Size size, GQuark type);

  MaskPtr last_mask_;
};

// In fractions of the picture at the tee if there are `views` of that, or else of the buffer's own
// source. It has no times.
Result result_of(Findings findings, std::span<const Appearance> views, GstBuffer* buffer,
                 const Rect& visible);

// In the pixels of a frame, which has these `views`.
Findings placed_on(GstBuffer* frame, const Rect& visible, std::span<const Appearance> views,
                   const Result& result);

}  // namespace clvideo

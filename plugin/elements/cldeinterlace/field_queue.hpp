// A stream as a row of fields in the order in which they are shown.
#pragma once

#include <deque>

#include "elements/cldeinterlace/deinterlace_properties.hpp"
#include "elements/common/frame_holder.hpp"

namespace clvideo {

struct QueuedField {
  std::shared_ptr<const HeldFrame> frame;  // with the times, flags and metas that it came with
  int parity = 0;
  bool is_progressive = false;  // its frame is one picture, and has either parity
  // A frame becomes `outputs` frames. If this field is one of them, `output` counts them by time.
  std::optional<int> output;
  int outputs = 0;
  double usual_length = 1;     // of all of those, in frames
  bool is_half_shown = false;  // they stand for the time of the other field too
};

class FieldQueue {
 public:
  // From two fields before the one to show until two after it. Null where there is none to go by.
  using Neighbourhood = std::array<const QueuedField*, Deinterlace::kFields>;

  // Returns whether any of its fields is to be shown.
  bool push(HeldFrame frame, const DeinterlaceProperties& settings, bool is_reversed);
  // The next field to show, once the two after it have come or `has_ended`. It is good until the
  // next call.
  std::optional<Neighbourhood> pop(bool has_ended);

 private:
  std::deque<QueuedField> fields_;
  size_t next_ = 0;
};

}  // namespace clvideo

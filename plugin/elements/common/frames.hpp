// From a buffer to the picture that a plan reads, and from the plan's result to a finished buffer.
#pragma once

#include <optional>

#include "engine/engine.hpp"
#include "picture/framing.hpp"

namespace clvideo {

// All that the buffer stores, which may be more than the caps' size.
InputFrame stored_frame(GstBuffer* buffer, const Stream& stream);
// The part of `frame` that is in `area`, whose corner lies on whole chroma samples.
InputFrame part_of(InputFrame frame, const Rect& area);
Picture output_picture(const Stream& output, Scan scan);

// For a latency, so a stream that states no rate gets a low one.
GstClockTime frame_duration(const GstVideoInfo& info);
// To upstream's answer.
void add_latency(GstQuery* query, GstClockTime own);

// What a plan does to a picture, as far as flags and metas are concerned.
struct FrameChange {
  std::optional<Framing> moved;  // set if the picture moves within the frame
  bool swaps_fields = false;
  Rect shown;                    // what a crop meta is to select of an output that moved
  std::optional<Rect> backdrop;  // where the picture lies again, behind itself
  bool draws_overlays = false;
};

// Gives `result` the times, flags and metas of the frame that it was made from.
void carry_over(const InputFrame& from, GstBuffer* result, const Stream& output,
                const FrameChange& change);

}  // namespace clvideo

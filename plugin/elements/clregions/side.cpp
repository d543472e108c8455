#include "elements/clregions/side.hpp"

#include "elements/held_events.hpp"

namespace clvideo {

void Side::add(Sighting sighting, GstBuffer* buffer) {
  const auto [begin, end] =
      branch.running_times(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer));
  sighting.time = last_time = branch.time_of(buffer);
  // Video of variable rate shows itself by a second buffer with a duration.
  sighting.never_ages = branch.has_rate_zero() && (buffers == 0 || !end);
  timeline.add(std::move(sighting));
  if (end && begin == last_time) timeline.promise(*end);
  mask_bytes = takes_masks ? gst_buffer_get_size(buffer) : 0;
  ++buffers;
  has_rate_zero = branch.has_rate_zero();
  has_durations = end.has_value();
  has_stalled = false;
  last_heard = std::chrono::steady_clock::now();
}

void Side::on_event(GstEvent* event) {
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_FLUSH_START:
      is_flushing = true;
      timeline = {};
      has_ended = has_stalled = has_rate_zero = false;
      buffers = segments_done = 0;
      ++flushes;
      break;
    case GST_EVENT_FLUSH_STOP:
      is_flushing = false;
      last_time = {};
      break;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
      has_ended = is_between_segments = false;
      break;
    case GST_EVENT_EOS:
      has_ended = true;
      break;
    case GST_EVENT_SEGMENT_DONE:
      is_between_segments = true;
      ++segments_done;
      timeline.forget_promise();
      break;
    case GST_EVENT_GAP: {
      GstClockTime start = 0;
      GstClockTime duration = 0;
      gst_event_parse_gap(event, &start, &duration);
      const auto [begin, end] = branch.running_times(start, duration);
      timeline.promise(end.value_or(begin.value_or(Time::min())));
      last_heard = std::chrono::steady_clock::now();
      break;
    }
    default:
      break;
  }
  if (is_flagged(event, GST_EVENT_TYPE_SERIALIZED)) branch.on_event(event);
}

bool Side::is_awaited_for(Time frame, uint64_t segments_before, const Timing& of_element) const {
  const bool is_done = has_ended || (is_between_segments && segments_done > segments_before);
  // A loop may start before the last buffer of the one before has ended.
  const bool trusts_promise = segments_done >= segments_before;
  return !is_done && !has_stalled &&
         !timeline.is_settled_for(frame, timing(of_element), trusts_promise);
}

}  // namespace clvideo

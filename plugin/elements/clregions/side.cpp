#include "elements/clregions/side.hpp"

#include "elements/held_events.hpp"

namespace clvideo {

void Side::add(Sighting sighting, GstBuffer* buffer) {
  const auto [begin, end] =
      branch.running_times(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer));
  sighting.time = last_time = begin.value_or(last_time);
  timeline.add(std::move(sighting));
  if (end) timeline.promise(*end);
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
      buffers = 0;
      ++flushes;
      break;
    case GST_EVENT_FLUSH_STOP:
      is_flushing = false;
      last_time = {};
      break;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
      has_ended = false;
      break;
    case GST_EVENT_EOS:
    case GST_EVENT_SEGMENT_DONE:
      has_ended = true;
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

bool Side::is_awaited_for(Time frame, const Timing& of_element, bool frames_have_rate_zero) const {
  // A branch of variable-rate video has that rate too, and has more to come.
  const bool is_still = has_rate_zero && !frames_have_rate_zero && (buffers == 1 || !has_durations);
  return !has_ended && !has_stalled && !is_still &&
         !timeline.is_settled_for(frame, timing(of_element));
}

}  // namespace clvideo

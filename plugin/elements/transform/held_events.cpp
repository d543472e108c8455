#include "elements/transform/held_events.hpp"

namespace clvideo {

bool is_flagged(const GstEvent* event, GstEventTypeFlags flag) {
  return (gst_event_type_get_flags(GST_EVENT_TYPE(event)) & flag) != 0;
}

bool is_serialized(const GstQuery* query) {
  return (gst_query_type_get_flags(GST_QUERY_TYPE(query)) & GST_QUERY_TYPE_SERIALIZED) != 0;
}

bool HeldEvents::ends_holding(const GstEvent* event) {
  return GST_EVENT_TYPE(event) == GST_EVENT_EOS || GST_EVENT_TYPE(event) == GST_EVENT_GAP ||
         GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT_DONE ||
         GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START;
}

void HeldEvents::offer(MiniObjectPtr<GstEvent>& event, bool awaits_tags) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  if (!is_flagged(event.get(), GST_EVENT_TYPE_SERIALIZED)) return;
  if (type == GST_EVENT_STREAM_START) awaits_first_caps_ = true;
  if (type == GST_EVENT_FLUSH_STOP) {
    std::erase_if(events_, [](const MiniObjectPtr<GstEvent>& held) {
      return !is_flagged(held.get(), GST_EVENT_TYPE_STICKY) ||
             GST_EVENT_TYPE(held.get()) == GST_EVENT_SEGMENT;
    });
    return;
  }
  const bool begins =
      type == GST_EVENT_CAPS && std::exchange(awaits_first_caps_, false) && awaits_tags;
  if (begins || (is_holding() && !ends_holding(event.get()))) events_.push_back(std::move(event));
}

std::vector<MiniObjectPtr<GstEvent>> HeldEvents::release() {
  return std::exchange(events_, {});
}

}  // namespace clvideo

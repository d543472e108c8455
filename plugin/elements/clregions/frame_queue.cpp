#include "elements/clregions/frame_queue.hpp"

namespace clvideo {

const Provenance& WaitingFrame::provenance(const std::shared_ptr<const Side>& side) const {
  const auto found = for_sides.find(side);
  return found != for_sides.end() ? found->second : own;
}

void FrameQueue::push(WaitingFrame frame, Time duration) {
  const std::optional<Time> last = std::exchange(last_time_, frame.running_time);
  const bool follows = last && last < last_time_;
  if (frames_++ > 0) position_ += follows ? *last_time_ - *last : duration;
  bytes_ += gst_buffer_get_size(frame.buffer.get());
  items_.push_back({std::move(frame), nullptr, position_});
}

void FrameQueue::push(MiniObjectPtr<GstEvent> event) {
  items_.push_back({std::nullopt, std::move(event), position_});
}

FrameQueue::Item FrameQueue::pop() {
  Item item = std::move(items_.front());
  items_.pop_front();
  if (item.frame) {
    --frames_;
    bytes_ -= gst_buffer_get_size(item.frame->buffer.get());
  }
  return item;
}

const WaitingFrame* FrameQueue::first_frame() const {
  return !empty() && items_.front().frame ? &*items_.front().frame : nullptr;
}

Request FrameQueue::request_for(const std::shared_ptr<const Side>& side) const {
  const WaitingFrame& first = *first_frame();
  Request request{first.provenance(side), {}, first.running_time, first.segments_before};
  if (!request.provenance.moment) return request;
  Timeline::Frame& frame = request.frame;
  frame.moment = *request.provenance.moment;
  frame.is_blend = request.provenance.is_blend;
  for (const Item& item : items_) {
    if (item.frame) {
      const std::optional<Moment>& later = item.frame->provenance(side).moment;
      if (!later) continue;
      frame.newest_is_last =
          later->counter != frame.moment.counter || later->run != frame.moment.run;
      if (!frame.newest_is_last) frame.newest = later->time;
    } else {
      frame.newest_is_last = GST_EVENT_TYPE(item.event.get()) == GST_EVENT_EOS ||
                             GST_EVENT_TYPE(item.event.get()) == GST_EVENT_SEGMENT_DONE;
    }
    if (frame.newest_is_last) break;
  }
  return request;
}

}  // namespace clvideo

#include "elements/clregions/waiting_room.hpp"

#include "elements/held_events.hpp"
#include "elements/metas.hpp"
#include "elements/regions/detections.hpp"
#include "memory/reporter.hpp"
#include "plan/text.hpp"

namespace clvideo {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds kStall = 10s;
constexpr std::chrono::seconds kStallOfPictures = 2s;
// For a side branch that keeps frames back, as videorate and batching detectors do.
constexpr Time kSideDelay = 2s;
constexpr size_t kMostHeld = 1024;
constexpr size_t kMostSightings = 32;
// The frames may be behind because they share a tee with the side branch, and come a longer way.
constexpr size_t kMostSightingsWithNoFrame = 256;
constexpr size_t kMostMaskBytesWithNoFrame = 64 << 20;

// Decoders and filters pass the very event on.
bool carry_one_stream(GstPad* a, GstPad* b) {
  const auto start_of = [](GstPad* pad) {
    const MiniObjectPtr<GstEvent> start(gst_pad_get_sticky_event(pad, GST_EVENT_STREAM_START, 0));
    return start ? gst_event_get_seqnum(start.get()) : GST_SEQNUM_INVALID;
  };
  return start_of(a) != GST_SEQNUM_INVALID && start_of(a) == start_of(b);
}

}  // namespace

Timing WaitingRoom::timing() const {
  const Lock lock(mutex_);
  return timing_;
}

void WaitingRoom::set_timing(const Timing& timing) {
  const Lock lock(mutex_);
  timing_ = timing;
  wake();
}

void WaitingRoom::open() {
  const Lock lock(mutex_);
  for (auto& [pad, side] : sides_) *side = {side->takes_masks};
  main_ = {};
  segments_done_ = 0;
  flow_ = GST_FLOW_OK;
  is_flushing_ = has_ended_ = has_warned_ = has_had_frame_ = false;
  is_open_ = true;
}

void WaitingRoom::close() {
  const Lock lock(mutex_);
  is_open_ = is_starved_ = false;
  queue_.clear();
  for (auto& [pad, side] : sides_) side->timeline = {};
  wake();
}

void WaitingRoom::wake() {
  ++changes_;
  changed_.notify_all();
  if (alarm_ != nullptr) gst_clock_id_unschedule(alarm_);
}

void WaitingRoom::add_side(GstPad* pad, bool takes_masks) {
  const Lock lock(mutex_);
  sides_[pad] = std::make_shared<Side>(Side{takes_masks});
}

void WaitingRoom::remove_side(GstPad* pad) {
  const Lock lock(mutex_);
  sides_.erase(pad);
  wake();
}

bool WaitingRoom::is_awaited(const Side& side) const {
  return !queue_.empty() && queue_.front().frame &&
         side.is_awaited_for(queue_.front().time, queue_.front().segments_before, timing_);
}

// Of all that a side branch may need to see before it answers for the first frame.
bool WaitingRoom::is_within_reach(Time time) const {
  return time - queue_.front().time < timing_.bridge_reach() + timing_.lead + kSideDelay;
}

bool WaitingRoom::has_room_for(const Side& side) const {
  const size_t held = side.timeline.size();
  if (held < kMostSightings || is_awaited(side)) return true;
  // It may share a tee with the branch that is awaited.
  if (is_starved_) return held < kMostHeld && is_within_reach(side.last_time);
  return queue_.empty() && held < kMostSightingsWithNoFrame &&
         held * side.mask_bytes < kMostMaskBytesWithNoFrame;
}

GstFlowReturn WaitingRoom::add_side_buffer(GstPad* pad, GstBuffer* buffer,
                                           std::optional<GQuark> mask_type) {
  if (is_empty_gap(buffer)) return GST_FLOW_OK;
  Lock lock(mutex_);
  if (!sides_.contains(pad)) return GST_FLOW_FLUSHING;
  const std::shared_ptr<Side> side = sides_[pad];
  lock.unlock();
  Sighting sighting = side->branch.sighting_in(buffer, mask_type);
  lock.lock();
  const auto flow = [&] {
    if (!is_open_ || side->is_flushing || !sides_.contains(pad)) return GST_FLOW_FLUSHING;
    return has_ended_ ? GST_FLOW_EOS : GST_FLOW_OK;
  };
  changed_.wait(lock, [&] { return flow() != GST_FLOW_OK || has_room_for(*side); });
  if (flow() == GST_FLOW_OK) side->add(std::move(sighting), buffer);
  if (is_starved_) wake();
  return flow();
}

void WaitingRoom::on_side_event(GstPad* pad, GstEvent* event) {
  const Lock lock(mutex_);
  if (sides_.contains(pad)) sides_[pad]->on_event(event);
  wake();
}

bool WaitingRoom::has_room_for(Time frame) const {
  if (is_starved_) return queue_.size() < kMostHeld && is_within_reach(frame);
  return std::ranges::none_of(queue_, [](const Item& item) { return item.frame != nullptr; });
}

GstFlowReturn WaitingRoom::add_frame(BufferPtr frame) {
  const Time time = main_.time_of(frame.get());
  const Rect visible = main_.visible_area(frame.get());
  Lock lock(mutex_);
  if (!std::exchange(has_had_frame_, true)) {
    // The base class may have asked before a live source was linked.
    lock.unlock();
    gst_pad_query(element_->srcpad, MiniObjectPtr<GstQuery>(gst_query_new_latency()).get());
    lock.lock();
  }
  changed_.wait(lock, [&] { return is_refusing() || has_room_for(time); });
  if (is_refusing()) return GST_FLOW_FLUSHING;
  queue_.push_back({.frame = std::move(frame),
                    .time = time,
                    .visible = visible,
                    .segments_before = segments_done_});
  last_moved_ = std::chrono::steady_clock::now();
  wake();
  return flow_;
}

bool WaitingRoom::add_event(MiniObjectPtr<GstEvent> event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP) return flush(std::move(event));
  if (!is_flagged(event.get(), GST_EVENT_TYPE_SERIALIZED))
    return gst_pad_push_event(element_->srcpad, event.release()) != FALSE;
  main_.on_event(event.get());
  Lock lock(mutex_);
  // A stream of nothing but gaps must not fill the queue.
  changed_.wait(lock, [&] { return is_refusing() || queue_.size() < 2 * kMostHeld; });
  if (is_refusing()) return false;
  if (type == GST_EVENT_STREAM_START) has_ended_ = false;
  if (type == GST_EVENT_SEGMENT_DONE) ++segments_done_;
  queue_.push_back({.event = std::move(event)});
  wake();
  return true;
}

bool WaitingRoom::flush(MiniObjectPtr<GstEvent> event) {
  Lock lock(mutex_);
  const bool starts = GST_EVENT_TYPE(event.get()) == GST_EVENT_FLUSH_START;
  if (!starts) main_.on_event(event.get());
  is_flushing_ = true;
  segments_done_ = 0;
  is_starved_ = has_ended_ = false;
  for (auto& [pad, side] : sides_) {
    if (starts && !side->is_one_picture()) side->timeline = {};
    side->segments_done = 0;
  }
  wake();
  if (!starts) changed_.wait(lock, [&] { return !is_sending_; });
  const std::deque<Item> dropped = starts ? std::deque<Item>() : std::exchange(queue_, {});
  lock.unlock();
  const bool is_sent = gst_pad_push_event(element_->srcpad, event.release()) != FALSE;
  if (starts) return is_sent;
  for (const Item& item : dropped) {
    GstEvent* lost = item.event.get();
    if (lost != nullptr && is_flagged(lost, GST_EVENT_TYPE_STICKY) &&
        GST_EVENT_TYPE(lost) != GST_EVENT_SEGMENT && GST_EVENT_TYPE(lost) != GST_EVENT_EOS)
      gst_pad_store_sticky_event(element_->srcpad, lost);
  }
  lock.lock();
  is_flushing_ = has_ended_ = false;
  flow_ = GST_FLOW_OK;
  wake();
  return is_sent;
}

bool WaitingRoom::ask_downstream(GstQuery* query) {
  if ((gst_query_type_get_flags(GST_QUERY_TYPE(query)) & GST_QUERY_TYPE_SERIALIZED) != 0) {
    Lock lock(mutex_);
    changed_.wait(lock,
                  [&] { return is_refusing() || is_starved_ || (queue_.empty() && !is_sending_); });
    if (is_refusing()) return false;
    has_asked_early_ = has_asked_early_ || is_starved_;
  }
  return gst_pad_peer_query(element_->srcpad, query) != FALSE;
}

bool WaitingRoom::seek(GstPad* main, GstEvent* event) {
  Lock lock(mutex_);
  // Until all have followed, what a side branch sends may be from the old position.
  ++seeks_;
  std::vector<std::pair<ObjectPtr<GstPad>, uint64_t>> flushes;
  flushes.reserve(sides_.size());
  for (const auto& [pad, side] : sides_)
    flushes.emplace_back(ObjectPtr<GstPad>(GST_PAD(gst_object_ref(pad))), side->flushes);
  lock.unlock();
  const bool is_done = gst_pad_push_event(main, gst_event_ref(event)) != FALSE;
  lock.lock();
  for (const auto& [pad, before] : flushes) {
    const auto side = sides_.find(pad.get());
    if (!is_done || side == sides_.end() || side->second->flushes != before ||
        side->second->is_one_picture())
      continue;
    lock.unlock();
    if (!carry_one_stream(main, pad.get())) gst_pad_push_event(pad.get(), gst_event_ref(event));
    lock.lock();
  }
  --seeks_;
  wake();
  return is_done;
}

bool WaitingRoom::serve() {
  Lock lock(mutex_);
  changed_.wait(lock,
                [&] { return !is_open_ || (!is_flushing_ && seeks_ == 0 && !queue_.empty()); });
  if (!is_open_) return false;
  const auto is_lacking = [&](const auto& entry) { return is_awaited(*entry.second); };
  if (std::ranges::any_of(sides_, is_lacking) && !await_sides(lock)) return true;
  Item item = std::move(queue_.front());
  queue_.pop_front();
  is_starved_ = false;
  is_sending_ = true;
  // Also when an exception passes.
  const std::shared_ptr<void> sent(nullptr, [&](void*) {
    if (!lock) lock.lock();
    is_sending_ = false;
    last_moved_ = std::chrono::steady_clock::now();
    if (queue_.empty() || is_refusing()) wake();
  });
  if (item.frame) {
    send_frame(lock, std::move(item));
  } else {
    send_event(lock, std::move(item.event));
  }
  return true;
}

bool WaitingRoom::await_sides(Lock& lock) {
  if (!std::exchange(is_starved_, true)) wake();
  const uint64_t before = changes_;
  lock.unlock();
  const GstClockTime latency = gst_aggregator_get_latency(element_);
  const ObjectPtr<GstClock> clock(gst_element_get_clock(GST_ELEMENT(element_)));
  lock.lock();
  if (changes_ != before) return false;
  const bool is_live = clock && GST_CLOCK_TIME_IS_VALID(latency);
  return is_live ? await_deadline(lock, clock.get(), latency) : await_stall(lock);
}

bool WaitingRoom::await_deadline(Lock& lock, GstClock* clock, GstClockTime latency) {
  const uint64_t before = changes_;
  const GstClockTime due = gst_element_get_base_time(GST_ELEMENT(element_)) +
                           std::max(queue_.front().time, Time{}).count() + latency;
  alarm_ = gst_clock_new_single_shot_id(clock, due);
  GstClockID alarm = alarm_;
  lock.unlock();
  gst_clock_id_wait(alarm, nullptr);
  lock.lock();
  gst_clock_id_unref(std::exchange(alarm_, nullptr));
  return changes_ == before;
}

bool WaitingRoom::await_stall(Lock& lock) {
  auto next_stall = std::chrono::steady_clock::time_point::max();
  for (const auto& [pad, side] : sides_) {
    if (!is_awaited(*side)) continue;
    const auto stall = std::max(last_moved_, side->last_heard) +
                       (side->sends_pictures() ? kStallOfPictures : kStall);
    next_stall = std::min(next_stall, stall);
    if (stall > std::chrono::steady_clock::now()) continue;
    side->has_stalled = true;
    if (side->sends_pictures() || std::exchange(has_warned_, true)) return false;
    const std::string warning = text(GST_PAD_NAME(pad), " has had nothing for ", kStall.count(),
                                     " s, so frames go on without it, marked as unknown. Check "
                                     "that its branch runs, and begins with a queue.");
    lock.unlock();
    post_warning(GST_ELEMENT(element_), warning);
    return false;
  }
  changed_.wait_until(lock, next_stall);
  return false;
}

void WaitingRoom::send_frame(Lock& lock, Item item) {
  const std::optional<FramingRecord> framing = framing_of(item.frame.get());
  Timeline::Taken all;
  for (const auto& [pad, side] : sides_) {
    Timeline::Taken taken = side->timeline.take(
        item.time, side->timing(timing_),
        [&](const Sighting& sighting) { return placement_of(sighting, framing, item.visible); });
    std::ranges::move(taken.detections, std::back_inserter(all.detections));
    all.unknown = std::max(all.unknown, taken.unknown);
  }
  wake();
  lock.unlock();
  if (all.unknown || !all.detections.empty()) {
    item.frame = with_writable_metas(std::move(item.frame));
    add_detections(item.frame.get(), all.detections, item.visible);
    if (all.unknown) mark_unknown(item.frame.get(), *all.unknown);
  }
  const GstFlowReturn flow = gst_pad_push(element_->srcpad, item.frame.release());
  lock.lock();
  flow_ = flow;
}

void WaitingRoom::send_event(Lock& lock, MiniObjectPtr<GstEvent> event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  const GstFlowReturn flow = flow_;
  has_ended_ = has_ended_ || type == GST_EVENT_EOS;
  const bool must_ask_again = type == GST_EVENT_CAPS && std::exchange(has_asked_early_, false);
  wake();
  lock.unlock();
  // No later frame has come to carry the failure upstream.
  if (type == GST_EVENT_EOS && (flow < GST_FLOW_EOS || flow == GST_FLOW_NOT_LINKED))
    GST_ELEMENT_FLOW_ERROR(element_, flow);
  gst_pad_push_event(element_->srcpad, event.release());
  if (must_ask_again) gst_pad_send_event(element_->srcpad, gst_event_new_reconfigure());
}

}  // namespace clvideo

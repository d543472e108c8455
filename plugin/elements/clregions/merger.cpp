#include "elements/clregions/merger.hpp"

#include "elements/clregions/pads.hpp"
#include "elements/metas/metas.hpp"
#include "elements/transform/held_events.hpp"
#include "pipeline/reporter.hpp"

namespace clvideo {
namespace {

using namespace std::chrono_literals;

// For a side branch that keeps frames back, as a detector that works in batches does.
constexpr Time kSideDelay = 2s;

std::optional<Time> clock_time_of(GstElement* element) {
  const GstClockTime now = gst_element_get_current_running_time(element);
  return GST_CLOCK_TIME_IS_VALID(now) ? std::optional(Time(now)) : std::nullopt;
}

}  // namespace

Limits Merger::limits() const {
  const Lock lock(mutex_);
  return limits_;
}

void Merger::set_limit(std::string_view name, const GValue* value) {
  const Lock lock(mutex_);
  limits_.set(name, value);
  wake();
}

void Merger::open() {
  const Lock lock(mutex_);
  for (auto& [pad, side] : sides_) side = std::make_shared<Side>(side->name(), side->takes_masks());
  run_ = {};
  is_open_ = true;
}

void Merger::close() {
  FrameQueue dropped;
  const Lock lock(mutex_);
  is_open_ = false;
  std::swap(dropped, run_.queue);
  wake();
}

void Merger::set_playing(bool is_playing) {
  const Lock lock(mutex_);
  is_playing_ = is_playing;
  run_.last_moved = Side::Clock::now();
  wake();
}

void Merger::wake() {
  ++changes_;
  changed_.notify_all();
  if (alarm_ != nullptr) gst_clock_id_unschedule(alarm_);
}

void Merger::warn_once(Lock& lock, const std::string& message) {
  if (!run_.warnings.insert(message).second) return;
  lock.unlock();
  post_warning(element_, message, WarningOf::stream);
  lock.lock();
}

void Merger::add_side(GstPad* pad) {
  const Lock lock(mutex_);
  sides_[pad] = std::make_shared<Side>(GST_PAD_NAME(pad), mask_type_of(pad).has_value());
  wake();
}

void Merger::remove_side(GstPad* pad) {
  const Lock lock(mutex_);
  run_.may_get_first_side = false;
  const auto side = sides_.extract(pad);
  if (side && run_.first_results.erase(side.mapped()) > 0) run_.released.push_back(side.mapped());
  wake();
}

Merger::SidePads Merger::side_pads() const {
  const Lock lock(mutex_);
  SidePads pads;
  for (const auto& [pad, side] : sides_) pads.emplace_back(GST_PAD(gst_object_ref(pad)), side);
  return pads;
}

void Merger::find_forks() {
  for (const auto& [pad, side] : side_pads()) Fork(sink_, pad.get());
}

GstFlowReturn Merger::add_side_buffer(GstPad* pad, GstBuffer* buffer) {
  if (is_empty_gap(buffer)) return GST_FLOW_OK;
  Lock lock(mutex_);
  if (!sides_.contains(pad)) return GST_FLOW_FLUSHING;
  const SidePtr side = sides_[pad];
  lock.unlock();
  const Fork fork(sink_, pad);
  Findings findings = side->reader().findings_in(buffer, side->branch(), mask_type_of(pad));
  const std::optional<Time> now = clock_time_of(element_);
  lock.lock();

  const auto flow = [&] {
    if (!is_open_ || side->is_flushing() || !sides_.contains(pad)) return GST_FLOW_FLUSHING;
    return run_.has_ended ? GST_FLOW_EOS : GST_FLOW_OK;
  };
  while (flow() == GST_FLOW_OK && !has_room_for(side)) {
    // The frames may be stuck behind this very buffer, at the tee.
    const auto stuck = run_.last_moved + kStartUp;
    if (!side->shares_source() || !run_.queue.empty() || run_.is_sending) {
      changed_.wait(lock);
    } else if (changed_.wait_until(lock, stuck) == std::cv_status::timeout) {
      side->forget_oldest();
    }
  }
  if (flow() != GST_FLOW_OK) return flow();
  run_.first_results.try_emplace(side, now);
  const auto doubt = side->add(buffer, std::move(findings), fork, run_.jumps, is_set_still(pad));
  if (run_.is_starved) wake();
  if (doubt) warn_once(lock, *doubt);
  return GST_FLOW_OK;
}

bool Merger::has_room_for(const SidePtr& side) const {
  return !side->is_full() ||
         (run_.queue.first_frame() != nullptr && awaits(side) == Timeline::Awaits::results);
}

void Merger::on_side_event(GstPad* pad, GstEvent* event) {
  const Fork fork(sink_, pad);
  const Lock lock(mutex_);
  if (sides_.contains(pad)) sides_[pad]->on_event(event, fork);
  wake();
}

bool Merger::is_at_capacity() const {
  // One frame waits to come in, and one is on its way out.
  size_t bytes = run_.queue.bytes() + 2 * run_.frame_bytes;
  for (const auto& [pad, side] : sides_) bytes += side->bytes();
  return run_.queue.frames() >= kMostHeldFrames ||
         (run_.queue.frames() > 0 && bytes > kMostHeldBytes);
}

bool Merger::has_room_for_frame() const {
  const FrameQueue& queue = run_.queue;
  if (is_at_capacity()) return false;
  const Upstream& upstream = run_.upstream;
  if (!run_.is_starved) return queue.frames() == 0 || queue.span() < limits_.steady_hold(upstream);
  return queue.frames() < kSpareFrames || queue.span() < limits_.needed_hold(upstream) + kSideDelay;
}

GstFlowReturn Merger::add_frame(BufferPtr buffer) {
  Lock lock(mutex_);
  // Before the first frame, a live source may not have been linked yet.
  const bool is_first = std::exchange(run_.frame_bytes, gst_buffer_get_size(buffer.get())) == 0;
  const Branch& branch = run_.branch;
  WaitingFrame frame{.size = branch.size(),
                     .visible = branch.visible_area(buffer.get()),
                     .running_time = branch.running_times(buffer.get()).begin,
                     .segments_before = run_.segments_done,
                     .own = {run_.branch.moment_of(buffer.get(), run_.jumps)}};
  // Other elements are asked with no lock held. Only this thread changes the branch and the check.
  lock.unlock();
  if (is_first) measure_upstream();
  frame.arrival = clock_time_of(element_);
  frame.doubt = run_.mark_check.doubt_about(buffer.get(), frame.size, sink_);
  for (const auto& [pad, side] : side_pads())
    frame.for_sides[side] =
        Fork(sink_, pad.get()).of_frame(buffer.get(), branch, *frame.own.moment);
  lock.lock();

  changed_.wait(lock, [&] { return is_refusing() || has_room_for_frame(); });
  if (is_refusing()) return GST_FLOW_FLUSHING;
  if (!run_.first_arrival) run_.first_arrival = frame.arrival;
  frame.buffer = std::move(buffer);
  run_.queue.push(std::move(frame), branch.frame_duration().value_or(kUsualFrameDuration));
  run_.last_moved = Side::Clock::now();
  wake();
  return run_.flow;
}

bool Merger::add_event(MiniObjectPtr<GstEvent> event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP) return flush(std::move(event));
  if (!is_flagged(event.get(), GST_EVENT_TYPE_SERIALIZED))
    return gst_pad_push_event(source_, event.release()) != FALSE;
  Lock lock(mutex_);
  run_.branch.on_event(event.get());
  run_.mark_check.on_event(event.get());
  // A stream of nothing but gaps must not fill the queue.
  changed_.wait(lock, [&] { return is_refusing() || run_.queue.size() < 2 * kMostHeldFrames; });
  if (is_refusing()) return false;
  if (type == GST_EVENT_STREAM_START) run_.has_ended = false;
  if (type == GST_EVENT_SEGMENT_DONE) ++run_.segments_done;
  run_.queue.push(std::move(event));
  wake();
  return true;
}

bool Merger::flush(MiniObjectPtr<GstEvent> event) {
  Lock lock(mutex_);
  run_.is_flushing = true;
  run_.is_starved = run_.has_ended = false;
  wake();
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_FLUSH_START) {
    lock.unlock();
    return gst_pad_push_event(source_, event.release()) != FALSE;
  }
  changed_.wait(lock, [&] { return !run_.is_sending; });
  gboolean resets_time = FALSE;
  gst_event_parse_flush_stop(event.get(), &resets_time);
  if (resets_time != FALSE) run_.jumps = {run_.jumps.latest + 1};
  run_.branch.on_event(event.get());
  run_.segments_done = 0;
  FrameQueue dropped = std::exchange(run_.queue, {});
  lock.unlock();
  const bool is_sent = gst_pad_push_event(source_, event.release()) != FALSE;
  while (!dropped.empty()) {
    const MiniObjectPtr<GstEvent> lost = dropped.pop().event;
    if (lost && is_flagged(lost.get(), GST_EVENT_TYPE_STICKY) &&
        GST_EVENT_TYPE(lost.get()) != GST_EVENT_SEGMENT &&
        GST_EVENT_TYPE(lost.get()) != GST_EVENT_EOS)
      gst_pad_store_sticky_event(source_, lost.get());
  }
  lock.lock();
  run_.is_flushing = run_.has_ended = run_.has_announced = false;
  run_.flow = GST_FLOW_OK;
  run_.last_moved = Side::Clock::now();
  wake();
  return is_sent;
}

bool Merger::ask_downstream(GstQuery* query) {
  if (is_serialized(query)) {
    Lock lock(mutex_);
    changed_.wait(lock, [&] {
      return is_refusing() || run_.is_starved || (run_.queue.empty() && !run_.is_sending);
    });
    if (is_refusing()) return false;
    run_.has_asked_early = run_.has_asked_early || run_.is_starved;
  }
  const bool is_answered = gst_pad_peer_query(source_, query) != FALSE;
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION || GST_PAD_IS_FLUSHING(source_))
    return is_answered;
  limits().ask_for_buffers(query, measure_upstream());
  return true;
}

bool Merger::seek(GstEvent* event) {
  SidePads separate = side_pads();
  std::erase_if(separate,
                [&](const auto& side) { return Fork(sink_, side.first.get()).is_shared(); });
  GstSeekFlags flags{};
  gst_event_parse_seek(event, nullptr, nullptr, &flags, nullptr, nullptr, nullptr, nullptr);
  const guint32 seqnum = gst_event_get_seqnum(event);
  Lock lock(mutex_);
  std::erase_if(separate, [](const auto& side) { return side.second->is_still(); });
  Jumps& jumps = run_.jumps;
  // A flush counts itself.
  const bool is_jump = !separate.empty() && !jumps.by_seek.contains(seqnum) &&
                       (flags & (GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_INSTANT_RATE_CHANGE)) == 0;
  if (is_jump) jumps.by_seek[seqnum] = ++jumps.latest;
  if (jumps.by_seek.size() > kMostHeldFrames) jumps.by_seek.erase(jumps.by_seek.begin());
  ++seeks_;
  lock.unlock();
  const bool is_done = gst_pad_push_event(sink_, gst_event_ref(event)) != FALSE;
  for (const auto& [pad, side] : separate) {
    if (!is_done) break;
    lock.lock();
    if (is_jump) side->expect_more();
    lock.unlock();
    gst_pad_push_event(pad.get(), gst_event_ref(event));
  }
  lock.lock();
  if (is_jump && !is_done && jumps.by_seek.erase(seqnum) > 0) --jumps.latest;
  --seeks_;
  wake();
  return is_done;
}

Upstream Merger::measure_upstream() {
  Upstream all;
  const auto ask = [&](GstPad* pad) {
    const MiniObjectPtr<GstQuery> query(gst_query_new_latency());
    gboolean is_live = FALSE;
    GstClockTime least = 0;
    if (gst_pad_peer_query(pad, query.get()) != FALSE)
      gst_query_parse_latency(query.get(), &is_live, &least, nullptr);
    if (is_live != FALSE) all = {true, std::max(all.latency, Time(least))};
  };
  ask(sink_);
  for (const auto& [pad, side] : side_pads()) ask(pad.get());
  const Lock lock(mutex_);
  run_.upstream = all;
  wake();
  return all;
}

}  // namespace clvideo

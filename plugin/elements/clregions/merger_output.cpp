#include "base/text.hpp"
#include "elements/clregions/merger.hpp"
#include "elements/metas/metas.hpp"
#include "pipeline/reporter.hpp"

namespace clvideo {
namespace {

using Awaits = Timeline::Awaits;

// Then no answer can be expected from an appsink, and no sink is waiting for a frame.
bool rests_paused(GstElement* element) {
  ObjectPtr<GstObject> top(GST_OBJECT(gst_object_ref(element)));
  while (GstObject* parent = gst_object_get_parent(top.get())) top.reset(parent);
  GST_OBJECT_LOCK(top.get());
  const bool rests = GST_STATE(top.get()) == GST_STATE_PAUSED &&
                     GST_STATE_PENDING(top.get()) == GST_STATE_VOID_PENDING;
  GST_OBJECT_UNLOCK(top.get());
  return rests;
}

Doubt no_result_from(const Side& side, bool is_live) {
  return text("The detector on ", side.name(),
              " has no result for it, or none on each side of it. ",
              "Check that the detector runs. If it is slow or sparse, raise ",
              is_live ? "latency and max-age. In clredact, raise latency or lower detect-size."
                      : "max-age.");
}

}  // namespace

bool Merger::serve() {
  Lock lock(mutex_);
  changed_.wait(lock, [&] { return !is_open_ || (!run_.is_flushing && !run_.queue.empty()); });
  if (!is_open_) return false;
  const bool is_frame = run_.queue.first_frame() != nullptr;
  if (is_frame && !await_results(lock)) return true;
  run_.is_starved = false;
  run_.is_sending = true;
  // Also when an exception passes.
  const std::shared_ptr<void> sent(nullptr, [&](void*) {
    if (!lock) lock.lock();
    run_.is_sending = false;
    run_.last_moved = Side::Clock::now();
    if (run_.queue.empty() || is_refusing()) wake();
  });
  if (is_frame) {
    send_frame(lock);
  } else {
    send_event(lock);
  }
  return true;
}

// Results cannot come for frames that there is no room for.
Timing Merger::timing() const {
  Timing timing = limits_.timing;
  if (is_at_capacity()) timing.lead = std::min(timing.lead, run_.queue.span() * 3 / 4);
  return timing;
}

Awaits Merger::awaits(const SidePtr& side) const {
  return side->awaits(run_.queue.request_for(side), timing(), seeks_ > 0);
}

bool Merger::await_results(Lock& lock) {
  // decodebin, for one, asks for its pad only when it has data.
  bool must_wait = sides_.empty() && run_.may_get_first_side && !run_.upstream.is_live;
  for (const auto& [pad, side] : sides_) {
    const bool was_full = side->is_full();
    side->forget_before(run_.queue.request_for(side), limits_.timing);
    if (was_full) changed_.notify_all();
    const Awaits awaited = awaits(side);
    must_wait =
        must_wait || awaited == Awaits::results || (awaited == Awaits::frames && !is_at_capacity());
  }
  if (!must_wait) return true;
  if (!std::exchange(run_.is_starved, true)) wake();
  return run_.upstream.is_live ? await_deadline(lock) : await_timeout(lock);
}

bool Merger::await_deadline(Lock& lock) {
  const uint64_t before = changes_;
  lock.unlock();
  const ObjectPtr<GstClock> clock(gst_element_get_clock(element_));
  const GstClockTime base_time = gst_element_get_base_time(element_);
  lock.lock();
  if (changes_ != before) return false;
  if (!is_playing_) {
    changed_.wait(lock);
    return false;
  }
  if (!clock) return await_timeout(lock);
  if (!has_room_for_frame()) return true;

  // A frame that comes late, or with a wrong time, still gets its wait.
  const WaitingFrame& frame = *run_.queue.first_frame();
  Time start = frame.arrival.value_or(Time{});
  if (frame.running_time) start = std::max(start, *frame.running_time + run_.upstream.latency);
  if (run_.first_arrival && limits_.latency > Time{}) {
    for (const auto& [pad, side] : sides_) {
      const auto first = run_.first_results.find(side);
      const Time ready =
          first != run_.first_results.end() ? first->second.value_or(Time{}) : Time::max();
      start = std::max(start, std::min(ready, *run_.first_arrival + kStartUp));
    }
  }
  GstClockID alarm = alarm_ = gst_clock_new_single_shot_id(
      clock.get(), base_time + (start + limits_.added_latency()).count());
  lock.unlock();
  gst_clock_id_wait(alarm, nullptr);
  lock.lock();
  gst_clock_id_unref(std::exchange(alarm_, nullptr));
  return changes_ == before;
}

bool Merger::await_timeout(Lock& lock) {
  const uint64_t before = changes_;
  SidePtr slowest;
  for (const auto& [pad, side] : sides_) {
    if (awaits(side) != Awaits::nothing && (!slowest || side->last_heard() < slowest->last_heard()))
      slowest = side;
  }
  // Then it is the frames that have stopped, and patience with the detector is beside the point.
  const bool has_caught_up = slowest && slowest->has_answered(run_.queue.request_for(slowest));
  const Time timeout =
      has_caught_up ? std::min(limits_.timeout, Limits{}.timeout) : limits_.timeout;
  const auto due = slowest ? std::max(run_.last_moved, slowest->last_heard()) + timeout
                           : run_.last_moved + std::min(kStartUp, timeout);
  if (changed_.wait_until(lock, due) != std::cv_status::timeout || changes_ != before) return false;
  if (!slowest) return true;
  lock.unlock();
  const bool is_paused = rests_paused(element_);
  lock.lock();
  if (is_paused) run_.last_moved = Side::Clock::now();
  if (is_paused || changes_ != before) return false;
  slowest->give_up();
  const double seconds = std::chrono::duration<double>(timeout).count();
  warn_once(
      lock,
      has_caught_up
          ? text("No frame has come for ", seconds,
                 " s, so those held back for lead go on without it. If each frame is pulled "
                 "before the next is pushed, set lead=0. If a tee has another branch, give that "
                 "a queue which holds as much as lead.")
          : text(slowest->name(), " has had nothing for ", seconds,
                 " s, so frames go on without it. Check that its branch runs, and begins "
                 "with a queue."));
  return false;
}

Findings Merger::findings_for_first_frame(bool& is_seen_turned) {
  const WaitingFrame& frame = *run_.queue.first_frame();
  Findings all{.doubt = frame.doubt};
  const auto add = [&](const SidePtr& side) {
    const Request request = run_.queue.request_for(side);
    const std::optional<Result> result = side->take(request, timing());
    if (!result) return false;
    Findings placed =
        placed_on(frame.buffer.get(), frame.visible, request.provenance.views, *result);
    std::ranges::move(placed.detections, std::back_inserter(all.detections));
    if (!all.doubt) all.doubt = std::move(placed.doubt);
    is_seen_turned = is_seen_turned || result->basis.is_turned;
    return true;
  };
  const auto is_replaced = [&](const SidePtr& old) {
    return std::ranges::any_of(
        sides_, [&](const auto& side) { return side.second->takes_masks() == old->takes_masks(); });
  };
  for (const auto& [pad, side] : sides_) {
    if (!add(side) && !all.doubt) all.doubt = no_result_from(*side, run_.upstream.is_live);
  }
  std::erase_if(run_.released, [&](const SidePtr& old) {
    if (!old->is_still() && add(old)) return false;
    if (is_replaced(old)) return true;
    if (!all.doubt)
      all.doubt = text(old->name(), " has been released. Request another pad in its place.");
    return false;
  });
  if (sides_.empty() && run_.released.empty())
    all.doubt = "clregions has no side pad. Link a detector to boxes_0, or masks to mask_0.";
  return all;
}

void Merger::send_frame(Lock& lock) {
  bool is_seen_turned = false;
  const bool is_lead_cut = timing().lead < limits_.timing.lead;
  const Findings findings = findings_for_first_frame(is_seen_turned);
  WaitingFrame frame = *run_.queue.pop().frame;
  const bool must_announce = !std::exchange(run_.has_announced, true);
  run_.may_get_first_side = false;
  wake();
  if (is_lead_cut) {
    warn_once(lock,
              "The frames for so long a lead would take over 1 GiB, so it is shortened. Lower "
              "lead, or scale the frames down first.");
  }
  lock.unlock();
  if (must_announce) gst_pad_push_event(source_, new_regions_announcement().release());
  BufferPtr buffer = with_writable_metas(std::move(frame.buffer));
  add_detections(buffer.get(), findings.detections, frame.visible,
                 Mark{frame.size, is_seen_turned});
  if (findings.doubt) mark_unknown(buffer.get(), *findings.doubt);
  const GstFlowReturn flow = gst_pad_push(source_, buffer.release());
  lock.lock();
  run_.flow = flow;
}

void Merger::send_event(Lock& lock) {
  MiniObjectPtr<GstEvent> event = run_.queue.pop().event;
  const GstEventType type = GST_EVENT_TYPE(event.get());
  const GstFlowReturn flow = run_.flow;
  if (type == GST_EVENT_EOS) run_.has_ended = true;
  if (type == GST_EVENT_STREAM_START) run_.has_announced = false;
  const bool must_ask_again = type == GST_EVENT_CAPS && std::exchange(run_.has_asked_early, false);
  wake();
  lock.unlock();
  // No later frame has come to carry the failure upstream.
  if (type == GST_EVENT_EOS && (flow < GST_FLOW_EOS || flow == GST_FLOW_NOT_LINKED))
    GST_ELEMENT_FLOW_ERROR(element_, flow);
  gst_pad_push_event(source_, event.release());
  if (must_ask_again) gst_pad_push_event(sink_, gst_event_new_reconfigure());
}

}  // namespace clvideo

#include "elements/clregions/side.hpp"

#include "elements/transform/held_events.hpp"

namespace clvideo {
namespace {

// A branch with a source of its own can be made to wait. One that shares the frames' source may
// have to run far ahead before another frame comes.
constexpr size_t kMostResults = 32;
constexpr size_t kMostSharedBytes = 256 << 20;

constexpr const char* kAnswerOutOfStep =
    "The answers from an appsrc have neither their frames' metas nor their times. Copy each "
    "frame's metas to its answer, or use clredact's detect signal.";

}  // namespace

std::optional<Doubt> Side::add(GstBuffer* buffer, Findings findings, const Fork& fork,
                               const Jumps& jumps, bool is_set_still) {
  const Moment own = branch_.moment_of(buffer, jumps);
  const Provenance provenance = fork.of_side_buffer(buffer, branch_, own);
  const Rect visible = branch_.visible_area(buffer);
  const auto [begin, end] = branch_.running_times(buffer);
  shares_source_ = fork.is_shared();
  is_set_still_ = is_set_still;

  // What was made from one frame is no still, though its detector should end there.
  const bool is_of_a_frame = fork.has_tee() && (!fork.is_loop() || !stamps_on(buffer).empty());
  may_be_one_picture_ = may_be_one_picture_ && ++pictures_ == 1 && !is_of_a_frame;
  if (!is_set_still || !begin) stills_.clear();
  if (is_set_still || may_be_one_picture_) {
    const bool has_views = is_of_a_frame && !provenance.views.empty();
    Result& still = stills_.emplace_back(result_of(
        findings, has_views ? provenance.views : std::vector<Appearance>(), buffer, visible));
    still.running_time = begin.value_or(Time::min());
    if (is_of_a_frame && provenance.doubt) still.doubt = provenance.doubt;
  }
  if (is_set_still) return std::nullopt;

  if (fork.is_loop() && !is_of_a_frame && !is_in_step(provenance, own))
    return may_be_one_picture_ ? std::nullopt : std::optional<Doubt>(kAnswerOutOfStep);
  if (!provenance.moment) {
    timeline_.note_lost_result();
    return provenance.doubt;
  }
  Result result = result_of(std::move(findings), provenance.views, buffer, visible);
  result.moment = *provenance.moment;
  result.running_time = begin.value_or(Time{});
  if (provenance.doubt) result.doubt = provenance.doubt;
  timeline_.add(std::move(result));
  // videorate gives a frame another time than its stamp has.
  if (end && !fork.has_tee() && !own.is_counted) timeline_.promise(branch_.moment_at(*end));
  is_given_up_ = false;
  last_heard_ = Clock::now();
  return std::nullopt;
}

// Times that are off by whole frames look right, so only the first answer can show that they are.
bool Side::is_in_step(const Provenance& answer, const Moment& own) {
  if (!answer.moment || !answer.run_began) {
    is_early_ = is_early_ || !run_in_step_;
    return false;
  }
  if (!is_early_ && answer.moment->time - *answer.run_began <= own.tolerance)
    run_in_step_ = answer.moment->run;
  return run_in_step_ == answer.moment->run;
}

void Side::on_event(GstEvent* event, const Fork& fork) {
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_FLUSH_START:
      is_flushing_ = true;
      break;
    case GST_EVENT_FLUSH_STOP:
      timeline_ = {};
      if (!stills_.empty()) stills_.erase(stills_.begin(), stills_.end() - 1);
      pictures_ = segments_done_ = 0;
      is_flushing_ = is_given_up_ = false;
      expect_more();
      break;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
      expect_more();
      break;
    case GST_EVENT_EOS:
      has_ended_ = true;
      break;
    case GST_EVENT_SEGMENT_DONE:
      is_between_segments_ = true;
      ++segments_done_;
      // A loop may start again before the last buffer of the one before has ended.
      timeline_.promise(std::nullopt);
      break;
    case GST_EVENT_GAP: {
      GstClockTime start = 0;
      GstClockTime duration = 0;
      gst_event_parse_gap(event, &start, &duration);
      const auto [begin, end] = branch_.running_times(start, duration);
      if (begin) timeline_.promise(fork.moment_at(end.value_or(*begin), branch_));
      last_heard_ = Clock::now();
      break;
    }
    default:
      break;
  }
  if (is_flagged(event, GST_EVENT_TYPE_SERIALIZED)) branch_.on_event(event);
}

bool Side::has_ended_for(const Request& request) const {
  return has_ended_ || (is_between_segments_ && segments_done_ > request.segments_before);
}

Timeline::Awaits Side::awaits(const Request& request, const Timing& timing, bool is_seeking) const {
  if (is_still() || is_given_up_ || request.provenance.doubt) return Timeline::Awaits::nothing;
  return timeline_.awaits(request.frame, timing, !is_seeking && has_ended_for(request));
}

std::optional<Result> Side::take(const Request& request, const Timing& timing) {
  if (is_still() && !stills_.empty()) {
    Result still = stills_.front();
    if (still.basis.is_shared && !still.doubt) still.doubt = request.provenance.doubt;
    return still;
  }
  if (request.provenance.doubt) return Result{.doubt = request.provenance.doubt};
  return timeline_.take(request.frame, timing, has_ended_for(request));
}

void Side::forget_before(const Request& request, const Timing& timing) {
  while (stills_.size() > 1 &&
         (!request.running_time ||
          stills_[1].running_time <= *request.running_time + std::chrono::milliseconds(1)))
    stills_.pop_front();
  if (!request.provenance.moment) return;
  Moment oldest = request.frame.moment;
  oldest.time -= timing.hold;
  timeline_.forget_before(oldest);
}

void Side::forget_oldest() {
  if (timeline_.size() > 0) timeline_.forget_oldest();
  if (stills_.size() > 1) stills_.pop_front();
}

bool Side::is_full() const {
  if (stills_.size() >= kMostResults) return true;
  return bytes() >= kMostSharedBytes || (!shares_source_ && timeline_.size() >= kMostResults);
}

}  // namespace clvideo

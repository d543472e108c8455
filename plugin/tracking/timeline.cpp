#include "tracking/timeline.hpp"

#include <utility>

namespace clvideo {
namespace {

using namespace std::chrono_literals;

std::pair<uint64_t, Time> order_of(const Moment& moment) {
  return {moment.run, moment.time};
}

constexpr auto kByMoment = [](const Result& result) { return order_of(result.moment); };

bool in_one_run(const Moment& a, const Moment& b) {
  return a.counter == b.counter && a.run == b.run;
}

Time tolerance_between(const Moment& a, const Moment& b) {
  if (a.tolerance && b.tolerance) return std::min(*a.tolerance, *b.tolerance);
  return a.tolerance.value_or(b.tolerance.value_or(Time{}));
}

size_t bytes_in(const Result& result) {
  size_t bytes = sizeof result;
  for (const Detection& each : result.detections)
    bytes += sizeof each + (each.shape.mask ? each.shape.mask.mask->cells().size() : 0);
  return bytes;
}

// How long after the last result the last frames of a stream may be.
Time longest_tail(const Timing& timing) {
  return std::min(timing.max_age, timing.bridge_reach());
}

}  // namespace

Time Timing::bridge_reach() const {
  return std::clamp<Time>(max_age, 1s, 10s);
}

bool Basis::is_like(const Basis& other) const {
  if (is_shared || other.is_shared) return is_shared == other.is_shared;
  return has_framing == other.has_framing && (!has_framing || source == other.source);
}

void Timeline::add(Result result) {
  if (!results_.empty() && results_.back().moment.counter != result.moment.counter) *this = {};
  const auto place = std::ranges::lower_bound(results_, order_of(result.moment), {}, kByMoment);
  if (place != results_.end() && kByMoment(*place) == kByMoment(result)) {
    place->shown_for = std::max(place->shown_for, result.running_time - place->running_time);
    return;
  }
  // A detector with several threads may answer out of order.
  if (place != results_.end()) bridging_ = {};
  bytes_ += bytes_in(result);
  results_.insert(place, {std::move(result)});
}

void Timeline::forget_oldest() {
  bytes_ -= bytes_in(results_.front());
  results_.pop_front();
}

void Timeline::forget_before(const Moment& frame) {
  // Two results before the frame tell of motion.
  constexpr size_t kept = 2;
  while (!results_.empty() && results_.front().moment.counter == frame.counter &&
         (results_.front().moment.run < frame.run ||
          (results_.size() > kept && kByMoment(results_[kept]) < order_of(frame)))) {
    forget_oldest();
  }
}

Timeline::Neighbours Timeline::neighbours_of(const Moment& frame, const Timing& timing) const {
  const auto in_run = [&](ptrdiff_t index) {
    const bool exists = index >= 0 && index < std::ssize(results_);
    return exists && in_one_run(results_[index].moment, frame) ? &results_[index] : nullptr;
  };
  const auto distance = [&](ptrdiff_t index) {
    const Entry* entry = in_run(index);
    return entry != nullptr ? std::chrono::abs(entry->moment.time - frame.time) : Time::max();
  };
  ptrdiff_t after =
      std::ranges::upper_bound(results_, order_of(frame), {}, kByMoment) - results_.begin();
  ptrdiff_t before = after - 1;
  const ptrdiff_t nearest = distance(after) < distance(before) ? after : before;
  Neighbours found;
  if (const Entry* entry = in_run(nearest);
      entry != nullptr && distance(nearest) <= tolerance_between(frame, entry->moment)) {
    found.own = entry;
    before = nearest - 1;
    after = nearest + 1;
  }
  if (frame.is_counted) return found;
  if (const Entry* entry = in_run(before); entry != nullptr && !entry->moment.is_counted &&
                                           distance(before) - entry->shown_for < timing.max_age) {
    found.earlier = entry;
  }
  if (const Entry* entry = in_run(after); entry != nullptr && !entry->moment.is_counted &&
                                          distance(after) <= timing.bridge_reach() + 1ms) {
    found.later = entry;
  }
  return found;
}

bool Timeline::is_over(const Moment& frame, bool has_ended) const {
  if (has_ended) return true;
  if (results_.empty()) return false;
  const Moment& last = results_.back().moment;
  return last.counter != frame.counter || last.run > frame.run;
}

bool Timeline::reaches(const Frame& frame) const {
  return !results_.empty() && in_one_run(results_.back().moment, frame.moment) &&
         results_.back().moment.time >= frame.newest;
}

Timeline::Awaits Timeline::awaits(const Frame& frame, const Timing& timing, bool has_ended) const {
  const Moment& moment = frame.moment;
  const bool is_complete = is_over(moment, has_ended);
  const auto has_all_for = [&](Time ahead) {
    const Time until = moment.time + ahead;
    if (is_complete) return true;
    if (promised_ && in_one_run(*promised_, moment) && promised_->time > until + 1ms) return true;
    if (results_.empty() || !in_one_run(results_.back().moment, moment)) return false;
    const Moment& last = results_.back().moment;
    return last.time >= until - tolerance_between(moment, last) ||
           (last.is_counted && last.time > moment.time);
  };
  if (!has_all_for({})) return Awaits::results;
  const auto [earlier, own, later] = neighbours_of(moment, timing);
  if (moment.is_counted || (own == nullptr && earlier == nullptr)) return Awaits::nothing;
  const bool lacks_later = later == nullptr && (own != nullptr ? frame.is_blend : timing.bridge);
  if (!has_all_for(std::max(timing.lead, lacks_later ? timing.bridge_reach() : Time{})))
    return Awaits::results;
  // Only the frames can tell the end of a stream from the death of its detector.
  const bool may_be_tail = own == nullptr && lacks_later && is_complete &&
                           frame.newest - earlier->moment.time < longest_tail(timing);
  return may_be_tail && !frame.newest_is_last ? Awaits::frames : Awaits::nothing;
}

std::optional<Result> Timeline::take(const Frame& frame, const Timing& timing, bool has_ended) {
  const auto [earlier, own, later] = neighbours_of(frame.moment, timing);
  Interval interval{.frame = own != nullptr ? own->moment.time : frame.moment.time};
  const bool stands_alone = own != nullptr && own->moment.is_counted;
  if (!stands_alone) {
    interval.lead = timing.lead;
    interval.hold = timing.hold;
  }
  std::vector<const Entry*> taken;
  if (own != nullptr) {
    taken = frame.is_blend && !stands_alone ? std::vector{earlier, own, later} : std::vector{own};
  } else if (earlier == nullptr) {
    return std::nullopt;
  } else if (timing.bridge) {
    interval.follows_motion = true;
    interval.is_at_end = later == nullptr;
    const bool is_tail = !has_lost_result_ && is_over(frame.moment, has_ended) &&
                         frame.newest_is_last &&
                         frame.newest - earlier->moment.time < longest_tail(timing);
    if (later == nullptr && !is_tail) return std::nullopt;
    taken = {earlier, later};
  } else {
    taken = {earlier};
  }
  std::erase(taken, nullptr);

  Result result{frame.moment, {}, {}, taken.front()->basis};
  for (const Entry* each : taken) {
    if (!each->basis.is_like(result.basis)) return std::nullopt;
    if (each->doubt) return Result{.doubt = each->doubt};
    result.detections.insert(result.detections.end(), each->detections.begin(),
                             each->detections.end());
  }
  interval.from = taken.front()->moment.time;
  interval.to = taken.back()->moment.time;
  if (taken.size() == 1 && !interval.follows_motion && interval.lead + interval.hold == Time{})
    return result;

  if (std::exchange(bridged_run_, frame.moment.run) != frame.moment.run) bridging_ = {};
  const Time horizon = std::max(interval.to, interval.frame + interval.lead);
  const auto first = std::ranges::upper_bound(
      results_, std::pair(frame.moment.run, bridging_.last_time()), {}, kByMoment);
  for (auto entry = first; entry != results_.end(); ++entry) {
    if (entry->moment.run != frame.moment.run || entry->moment.time > horizon) break;
    if (!entry->moment.is_counted) bridging_.add(entry->moment.time, entry->detections);
  }
  result.detections = bridging_.detections_in(interval, result.detections);
  return result;
}

}  // namespace clvideo

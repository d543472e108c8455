#include "plan/regions/timeline.hpp"

#include "plan/regions/regions.hpp"

namespace clvideo {
namespace {

using namespace std::chrono_literals;

bool is_box(const Detection& detection) {
  return !detection.shape.is_only_mask;
}

bool are_joined(const Detection& a, const Detection& b) {
  const auto is_plain = [](const Detection& each) {
    return is_box(each) && !each.shape.mask && !each.has_bad_mask;
  };
  return a.type == b.type && is_plain(a) && is_plain(b) && !a.shape.box.within(b.shape.box).empty();
}

void bridge(Detections& boxes, const Detections& later) {
  // With more, clblur covers the whole frame anyway.
  const Detections earlier = boxes.size() + later.size() <= 2 * kMaxRegions ? boxes : Detections();
  for (const Detection& next : later) {
    bool has_joined = false;
    for (size_t i = 0; i < earlier.size(); ++i) {
      if (!are_joined(earlier[i], next)) continue;
      has_joined = true;
      Shape& shape = boxes[i].shape;
      shape.needs_corners =
          shape.needs_corners || next.shape.needs_corners || shape.box != next.shape.box;
      shape.box = shape.box.joined(next.shape.box);
      boxes[i].confidence = std::max(boxes[i].confidence, next.confidence);
    }
    if (!has_joined && is_box(next)) boxes.push_back(next);
  }
}

bool is_between(Time frame, const Sighting* earlier, const Timing& timing) {
  return timing.bridge && earlier != nullptr && frame - earlier->time > kSameMoment;
}

}  // namespace

Time Timing::bridge_reach() const {
  return std::clamp<Time>(max_age, 1s, 10s);
}

void Timeline::add(Sighting sighting) {
  while (!sightings_.empty() && sightings_.back().time >= sighting.time) sightings_.pop_back();
  promised_ = sighting.time;
  sightings_.push_back(std::move(sighting));
}

void Timeline::promise(Time next) {
  promised_ = std::max(promised_, next);
}

bool Timeline::is_settled_for(Time frame, const Timing& timing, bool trusts_promise) const {
  const auto has_all_up_to = [&](Time time) {
    return (trusts_promise && promised_ > time + kSameMoment) ||
           (!sightings_.empty() && sightings_.back().time >= time - kSameMoment);
  };
  const bool lacks_next = is_between(frame, standing_at(frame, timing), timing) &&
                          first_after(frame) == sightings_.end();
  return has_all_up_to(frame + std::max(timing.lead, lacks_next ? timing.bridge_reach() : Time{}));
}

Timeline::Taken Timeline::take(Time frame, const Timing& timing, const Place& place) {
  while (sightings_.size() > 1 && sightings_[1].time <= frame + kSameMoment) sightings_.pop_front();
  const Sighting* earlier = standing_at(frame, timing);
  Taken taken{.unknown = earlier != nullptr ? earlier->unknown : Unknown::side_branch};
  const auto placed = [&](const Sighting& sighting) {
    const std::optional<Affine> map = place(sighting);
    if (!map) taken.unknown = Unknown::lost_framing;
    Detections detections = map ? sighting.detections : Detections();
    for (Detection& each : detections) each.shape = each.shape.mapped(*map);
    return detections;
  };
  Detections& all = taken.detections;
  if (earlier != nullptr) all = placed(*earlier);
  auto later = first_after(frame);
  if (is_between(frame, earlier, timing) && later != sightings_.end() &&
      later->time <= frame + timing.bridge_reach() + kSameMoment)
    bridge(all, placed(*later++));
  for (; later != sightings_.end() && later->time <= frame + timing.lead + kSameMoment &&
         all.size() <= kMaxRegions;
       ++later) {
    for (Detection& each : placed(*later)) {
      if (is_box(each) && std::ranges::find(all, each) == all.end()) all.push_back(std::move(each));
    }
  }
  return taken;
}

Timeline::Iterator Timeline::first_after(Time frame) const {
  return std::ranges::upper_bound(sightings_, frame + kSameMoment, {}, &Sighting::time);
}

const Sighting* Timeline::standing_at(Time frame, const Timing& timing) const {
  const auto later = first_after(frame);
  if (later == sightings_.begin()) return nullptr;
  const Sighting& latest = *std::prev(later);
  const Time age = frame - latest.time;
  return latest.never_ages || age <= kSameMoment || age < timing.max_age ? &latest : nullptr;
}

}  // namespace clvideo

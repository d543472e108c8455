#include "tracking/bridging.hpp"

#include "shapes/mask_parts.hpp"

namespace clvideo {
namespace {

// A detector's boxes jitter, and a held box would follow the last jitter for long.
constexpr Time kSmoothing = std::chrono::milliseconds(150);
// A way that is longer than this many boxes on both axes is covered in steps, and not by the box
// round all of it.
constexpr double kLongWay = 3;
constexpr int kMostSteps = 6;

// Collects detections, with the masks that belong to no box joined into as few as can be.
class Collector {
 public:
  // The object in `part` may be anywhere in `reach`.
  void add(Detection detection, const Box& part, const Box& reach) {
    if (!detection.shape.is_only_mask || detection.has_bad_mask) {
      detection.shape.sweep_by(part, reach);
      boxes_.push_back(std::move(detection));
      return;
    }
    auto canvas = std::ranges::find_if(masks_, [&](auto& each) { return each.suits(detection); });
    if (canvas == masks_.end()) canvas = masks_.emplace(canvas, detection);
    canvas->draw(detection, part, reach);
  }

  Detections finish() && {
    for (MaskCanvas& canvas : masks_) boxes_.push_back(std::move(canvas).finish());
    return std::move(boxes_);
  }

 private:
  Detections boxes_;
  std::vector<MaskCanvas> masks_;
};

Box part_way(const Box& from, const Box& to, double share) {
  return {std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share),
          std::lerp(from.width, to.width, share), std::lerp(from.height, to.height, share)};
}

bool is_plain(const Observation& seen) {
  return !seen.detection.shape.mask && !seen.detection.has_bad_mask;
}

void add_way(Collector& all, const Observation& from, const Destination& to, float confidence) {
  Detection detection = from.detection;
  detection.confidence = std::max(confidence, to.confidence);
  detection.shape.needs_corners = true;
  if (!is_plain(from)) return all.add(std::move(detection), from.box, to.box);
  const Box both = from.box.joined(to.box);
  const double boxes = std::min(both.width / std::max(from.box.width, to.box.width),
                                both.height / std::max(from.box.height, to.box.height));
  const int steps = boxes > kLongWay ? static_cast<int>(std::min<double>(boxes, kMostSteps)) : 1;
  for (int step = 0; step < steps; ++step) {
    const Box start = part_way(from.box, to.box, 1.0 * step / steps);
    const Box end = part_way(from.box, to.box, (step + 1.0) / steps);
    // The larger box gives the strength and the margin.
    detection.shape.box = end.area() > start.area() ? end : start;
    all.add(detection, detection.shape.box, start.joined(end));
  }
}

// Where the object may have gone since it was last seen, or come from before it was first.
Box reach_by_motion(const Track& track, const Observation& seen, const Interval& at) {
  if (seen.time > at.frame) {
    const Time span = std::max(track.back().time - seen.time, kSmoothing);
    const Point from = seen.box.centre();
    const Point to = track.back().box.centre();
    const auto nanoseconds = static_cast<double>(span.count());
    return seen.moved({(to.x - from.x) / nanoseconds, (to.y - from.y) / nanoseconds}, at.frame);
  }
  if (seen.time < at.from) return seen.moved(seen.trend, at.frame);
  if (!at.follows_motion) return seen.box;
  // An object that turns round between two results goes past both.
  const Box ahead = seen.moved(seen.velocity, at.frame);
  return at.is_at_end ? ahead.joined(seen.moved({-seen.velocity.x, -seen.velocity.y}, at.frame))
                      : ahead;
}

// The observations that count for the frame: those in the interval, or else the one that is held
// and the one that is led.
std::span<const Observation> counting(const Track& track, const Interval& at) {
  auto begin = std::ranges::lower_bound(track, at.from, {}, &Observation::time);
  auto end = std::ranges::upper_bound(track, at.to, {}, &Observation::time);
  const bool is_seen_before = begin != end && begin->time <= at.frame;
  const bool is_seen_after = begin != end && std::prev(end)->time >= at.frame;
  if (!is_seen_before && begin != track.begin() && at.frame - std::prev(begin)->time <= at.hold)
    --begin;
  if (!is_seen_after && end != track.end() && end->time - at.frame <= at.lead) ++end;
  return {begin, end};
}

void add_track(Collector& all, const Track& track, const Interval& at) {
  const std::span<const Observation> seen = counting(track, at);
  if (seen.empty()) return;
  const bool is_in_gap = seen.size() > 1 && seen.front().time < at.from;
  Box reach = is_in_gap ? seen.front().box : reach_by_motion(track, seen.front(), at);
  for (const Observation& each : seen) reach = reach.joined(each.box);
  // Or else min-confidence would uncover an object that the detector has lately been sure of.
  float confidence = 0;
  for (const Observation& each : track)
    confidence = std::max(confidence, each.detection.confidence);

  const Observation& largest =
      *std::ranges::max_element(seen, {}, [](const Observation& each) { return each.box.area(); });
  for (const Observation& each : seen) {
    const bool starts_way = each.time >= at.from && each.time < at.to && !each.may_reach.empty();
    const bool ends_way = each.time > at.from && each.time <= at.to && each.may_be_reached;
    if (starts_way) {
      for (const Destination& next : each.may_reach) add_way(all, each, next, confidence);
    }
    const bool is_covered = &each != &largest ? is_plain(largest)
                                              : (starts_way || ends_way) &&
                                                    reach.area() <= each.box.area() * (1 + 1e-9) &&
                                                    confidence == each.detection.confidence;
    if (is_covered && is_plain(each)) continue;
    Detection detection = each.detection;
    detection.confidence = confidence;
    detection.shape.needs_corners = std::ranges::any_of(seen, [&](const Observation& other) {
      return other.detection.shape.needs_corners || other.box != each.box;
    });
    all.add(std::move(detection), each.box, reach);
  }
}

}  // namespace

void Bridging::add(Time time, std::span<const Detection> detections) {
  std::map<Kind, std::vector<Observation>> found;
  for (const Detection& each : detections) {
    const Shape& shape = each.shape;
    std::vector<Observation>& of_kind = found[{each.type, shape.is_only_mask}];
    if (!shape.is_only_mask) {
      of_kind.push_back({each, shape.box});
    } else if (shape.mask) {
      for (const Box& part : parts_of(shape.mask)) of_kind.push_back({each, part});
    }
  }
  for (const auto& [kind, observations] : found) trackers_.try_emplace(kind, kSmoothing);
  for (auto& [kind, tracker] : trackers_) tracker.add(time, std::move(found[kind]));
  last_time_ = time;
}

Detections Bridging::detections_in(const Interval& interval,
                                   std::span<const Detection> taken_whole) {
  Collector all;
  // A mask's parts leave out its faint edges.
  for (const Detection& each : taken_whole) {
    if (each.shape.is_only_mask) all.add(each, each.shape.box, each.shape.box);
  }
  for (auto& [kind, tracker] : trackers_) {
    tracker.forget_before(std::min(interval.from, interval.frame - interval.hold));
    for (const Track& track : tracker.tracks()) add_track(all, track, interval);
  }
  std::erase_if(trackers_, [](const auto& entry) { return entry.second.tracks().empty(); });
  return std::move(all).finish();
}

}  // namespace clvideo

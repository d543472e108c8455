#include "tracking/tracker.hpp"

#include "tracking/box_tree.hpp"

namespace clvideo {
namespace {

// Boxes with less than this in common may be two objects.
constexpr double kSameObject = 0.5;

double intersection_over_union(const Box& a, const Box& b) {
  const double common = a.within(b).area();
  return common > 0 ? common / (a.area() + b.area() - common) : 0;
}

Point velocity_between(const Observation& from, const Box& to, Time time) {
  const auto ticks = static_cast<double>((time - from.time).count());
  return {(to.centre().x - from.box.centre().x) / ticks,
          (to.centre().y - from.box.centre().y) / ticks};
}

}  // namespace

Box Observation::moved(Point by_tick, Time until) const {
  const auto ticks = static_cast<double>((until - time).count());
  return box.moved(by_tick.x * ticks, by_tick.y * ticks);
}

void Tracker::add(Time time, std::vector<Observation> found) {
  if (!found.empty() && !tracks_.empty()) {
    const Matches matches = match_overlapping(time, found);
    pair_the_rest(time, found, matches);
    for (size_t i = 0; i < found.size(); ++i) {
      found[i].time = time;
      (matches[i] ? tracks_[*matches[i]] : tracks_.emplace_back()).push_back(std::move(found[i]));
    }
  } else {
    for (Observation& each : found)
      tracks_.emplace_back().emplace_back(std::move(each)).time = time;
  }
  last_time_ = time;
}

// An object may have stood still, or gone on as before.
Tracker::Matches Tracker::match_overlapping(Time time, std::vector<Observation>& found) const {
  std::vector<Box> expected;
  expected.reserve(2 * tracks_.size());
  for (const Track& track : tracks_) {
    const Observation& last = track.back();
    expected.push_back(last.box);
    expected.push_back(last.moved(last.time == last_time_ ? last.velocity : last.trend, time));
  }
  BoxTree tree(expected);
  Matches matches(found.size());
  for (size_t i = 0; i < found.size(); ++i) {
    Observation& fresh = found[i];
    const std::optional<size_t> nearest = tree.nearest(fresh.box);
    const double likeness = nearest ? intersection_over_union(expected[*nearest], fresh.box) : 0;
    if (likeness == 0) continue;
    const size_t track = *nearest / 2;
    const Observation& last = tracks_[track].back();
    fresh.velocity = velocity_between(last, fresh.box, time);
    const double kept = 1.0 * smoothing_ / (smoothing_ + (time - last.time));
    fresh.trend = {std::lerp(fresh.velocity.x, last.trend.x, kept),
                   std::lerp(fresh.velocity.y, last.trend.y, kept)};
    if (likeness < kSameObject) continue;
    matches[i] = track;
    tree.remove(2 * track);
    tree.remove(2 * track + 1);
  }
  return matches;
}

// What has vanished and what has appeared may be one fast object. Each is paired with the nearest
// on the other side.
void Tracker::pair_the_rest(Time time, std::vector<Observation>& found, const Matches& matches) {
  std::vector<bool> goes_on(tracks_.size());
  std::vector<Observation*> appeared;
  for (size_t i = 0; i < found.size(); ++i) {
    if (matches[i]) {
      goes_on[*matches[i]] = true;
    } else {
      appeared.push_back(&found[i]);
    }
  }
  std::vector<Observation*> vanished;
  for (size_t i = 0; i < tracks_.size(); ++i) {
    if (!goes_on[i] && tracks_[i].back().time == last_time_) vanished.push_back(&tracks_[i].back());
  }
  const auto tree_of = [](const std::vector<Observation*>& observations) {
    std::vector<Box> boxes;
    boxes.reserve(observations.size());
    for (const Observation* each : observations) boxes.push_back(each->box);
    return BoxTree(boxes);
  };
  const BoxTree origins = tree_of(vanished);
  for (Observation* fresh : appeared) {
    const std::optional<size_t> nearest = origins.nearest(fresh->box);
    if (!nearest) break;
    vanished[*nearest]->may_reach.push_back({fresh->box, fresh->detection.confidence});
    fresh->may_be_reached = true;
    fresh->velocity = velocity_between(*vanished[*nearest], fresh->box, time);
  }
  const BoxTree destinations = tree_of(appeared);
  for (Observation* old : vanished) {
    const std::optional<size_t> nearest = destinations.nearest(old->box);
    if (!nearest) break;
    const Destination next{appeared[*nearest]->box, appeared[*nearest]->detection.confidence};
    if (std::ranges::count(old->may_reach, next) == 0) old->may_reach.push_back(next);
  }
}

void Tracker::forget_before(Time time) {
  std::erase_if(tracks_, [&](const Track& track) { return track.back().time < time; });
  for (Track& track : tracks_) {
    const auto after = std::ranges::upper_bound(track, time, {}, &Observation::time);
    if (after != track.begin()) track.erase(track.begin(), after - 1);
  }
}

}  // namespace clvideo

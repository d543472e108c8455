#include "tracking/box_memory.hpp"

#include <utility>

namespace clvideo {

void BoxMemory::reframe(const Affine& placement) {
  const std::optional<Affine> before = std::exchange(placement_, placement);
  if (!before || *before == placement) return;
  const Affine change = placement.after(before->inverse());
  const auto move = [&](Shape& shape) {
    shape = shape.mapped(change);
    // What a crop had cut off may show now.
    shape.limit.reset();
  };
  for (Detection& each : untracked_) move(each.shape);
  for (auto& [type, known] : types_) {
    for (Track& track : known.tracker.tracks()) {
      Observation& last = track.back();
      move(last.detection.shape);
      last.box = change(last.box);
      last.velocity = change.linear_part()(last.velocity);
      last.trend = change.linear_part()(last.trend);
    }
  }
}

void BoxMemory::advance(Detections detections, unsigned hold) {
  if (hold == 0) {
    types_.clear();
    untracked_ = std::move(detections);
    return;
  }
  if (!untracked_.empty()) track(std::exchange(untracked_, {}), hold);
  track(std::move(detections), hold);
}

void BoxMemory::track(Detections detections, unsigned hold) {
  const Time oldest = ++now_ - Time(hold);
  std::map<uint32_t, std::vector<Observation>> found;
  for (Detection& each : detections) {
    const Shape& shape = each.shape;
    const Box box = shape.limit ? shape.occupied().within(*shape.limit) : shape.occupied();
    found[each.type].push_back({std::move(each), box});
  }
  for (const auto& [type, observations] : found) types_.try_emplace(type);
  for (auto& [type, known] : types_) {
    known.tracker.forget_before(oldest);
    known.tracker.add(now_, std::move(found[type]));
    std::vector<Track>& tracks = known.tracker.tracks();
    for (Track& track : tracks) track.erase(track.begin(), track.end() - 1);
    const auto kept = tracks.end() - std::min<ptrdiff_t>(std::ssize(tracks), kMaxRegions);
    for (const Track& dropped : std::span(tracks.begin(), kept))
      known.overflowed = std::max(known.overflowed, std::optional(dropped.back().time));
    tracks.erase(tracks.begin(), kept);
    if (known.overflowed < oldest) known.overflowed.reset();
  }
  std::erase_if(types_, [](const auto& entry) {
    return entry.second.tracker.tracks().empty() && !entry.second.overflowed;
  });
}

Selection BoxMemory::select(const std::function<bool(uint32_t)>& is_wanted, bool sweeps) const {
  Selection selection;
  selection.shapes.reserve(std::min(untracked_.size(), kMaxRegions));
  for (const Detection& each : untracked_) {
    if (is_wanted(each.type)) selection.add(each.shape);
  }
  for (const auto& [type, known] : types_) {
    if (!is_wanted(type)) continue;
    if (known.overflowed) selection.cover_whole();
    for (const Track& track : known.tracker.tracks()) {
      const Observation& last = track.back();
      Shape shape = last.detection.shape;
      if (sweeps && last.time < now_) shape.sweep_by(last.box, last.moved(last.trend, now_));
      selection.add(shape);
    }
  }
  return selection;
}

void BoxMemory::clear() {
  types_.clear();
  untracked_.clear();
}

}  // namespace clvideo

#include "plan/regions/box_memory.hpp"

namespace clvideo {
namespace {

// Less than this in common may be another object, and then the old box stays.
constexpr double kSameObject = 0.5;

double intersection_over_union(const Box& a, const Box& b) {
  const double common = a.within(b).area();
  return common > 0 ? common / (a.area() + b.area() - common) : 0;
}

}  // namespace

void BoxMemory::reframe(const Affine& placement) {
  if (placement_ && *placement_ != placement) {
    const Affine change = placement.after(placement_->inverse());
    const auto move = [&](Remembered& old) {
      old.shape = old.shape.mapped(change);
      old.motion = change.linear_part()(old.motion);
      // What a crop had cut off may show now.
      old.shape.limit.reset();
    };
    for (auto& [type, known] : types_) {
      std::ranges::for_each(known.boxes, move);
      if (known.overflow) move(*known.overflow);
    }
  }
  placement_ = placement;
}

void BoxMemory::advance(std::span<const Detection> detections, unsigned hold) {
  for (auto& [type, known] : types_) known.age(hold);
  for (const Detection& each : detections) types_[each.type].found.push_back({each.shape});
  for (auto& [type, known] : types_) known.take_found();
  std::erase_if(types_, [](const auto& entry) {
    return entry.second.boxes.empty() && !entry.second.overflow;
  });
}

Selection BoxMemory::select(const std::function<bool(uint32_t)>& is_wanted, bool sweeps) const {
  Selection selection;
  for (const auto& [type, known] : types_) {
    if (!is_wanted(type)) continue;
    selection.shapes.reserve(selection.shapes.size() + known.boxes.size());
    for (const Remembered& each : known.boxes) {
      selection.add(each.shape);
      if (sweeps && !selection.whole) selection.shapes.back().sweep = each.drift();
    }
    if (known.overflow) selection.cover_whole(known.overflow->shape.box.shorter_side());
  }
  return selection;
}

void BoxMemory::OfOneType::age(unsigned hold) {
  for (Remembered& old : boxes) ++old.frames_lost;
  std::erase_if(boxes, [&](const Remembered& old) { return old.frames_lost > hold; });
  if (overflow && ++overflow->frames_lost > hold) overflow.reset();
}

void BoxMemory::OfOneType::take_found() {
  if (found.size() <= kMaxRegions) {
    for (Remembered& fresh : found) succeed_best_match(fresh);
  }
  std::ranges::move(found, std::back_inserter(boxes));
  found.clear();
  const auto kept = boxes.end() - std::min<ptrdiff_t>(std::ssize(boxes), kMaxRegions);
  for (const Remembered& dropped : std::span(boxes.begin(), kept)) {
    if (!overflow) overflow = dropped;
    if (dropped.shape.box.shorter_side() > overflow->shape.box.shorter_side())
      overflow->shape = dropped.shape;
    overflow->frames_lost = std::min(overflow->frames_lost, dropped.frames_lost);
  }
  boxes.erase(boxes.begin(), kept);
}

// Any overlap tells of motion, so that a fast object is followed too.
void BoxMemory::OfOneType::succeed_best_match(Remembered& fresh) {
  const Box& box = fresh.shape.box;
  const Box showing = fresh.shape.showing();
  const auto likeness = [&](const Remembered& old) {
    const Box was = old.shape.showing();
    return std::max(intersection_over_union(was, showing),
                    intersection_over_union(was.moved(old.drift().x, old.drift().y), showing));
  };
  const auto best = std::ranges::max_element(boxes, {}, likeness);
  if (best == boxes.end() || likeness(*best) == 0) return;
  const Point from = best->shape.box.centre();
  fresh.motion = {(box.centre().x - from.x) / best->frames_lost,
                  (box.centre().y - from.y) / best->frames_lost};
  if (likeness(*best) >= kSameObject) boxes.erase(best);
}

}  // namespace clvideo

#include "plan/regions/box_memory.hpp"

namespace clvideo {
namespace {

// Less than this in common may be another object, and then the old box stays.
constexpr double kSameObject = 0.5;

double intersection_over_union(const Box& a, const Box& b) {
  const double width = std::min(a.x + a.width, b.x + b.width) - std::max(a.x, b.x);
  const double height = std::min(a.y + a.height, b.y + b.height) - std::max(a.y, b.y);
  if (width <= 0 || height <= 0) return 0;
  return width * height / (a.width * a.height + b.width * b.height - width * height);
}

}  // namespace

void BoxMemory::advance(std::span<const Detection> detections, unsigned hold) {
  for (auto& [type, known] : types_) known.age(hold);
  std::map<uint32_t, std::vector<Box>> found;
  for (const Detection& detection : detections) found[detection.type].push_back(detection.box);
  for (const auto& [type, boxes] : found) types_[type].add(boxes);
  std::erase_if(types_, [](const auto& entry) {
    return entry.second.boxes.empty() && !entry.second.overflow;
  });
}

Selection BoxMemory::select(const std::function<bool(uint32_t)>& is_wanted) const {
  Selection selection;
  for (const auto& [type, known] : types_) {
    if (!is_wanted(type)) continue;
    for (const Remembered& each : known.boxes) selection.add(each.box);
    if (known.overflow) selection.add_overflow(known.overflow->box.shorter_side());
  }
  return selection;
}

void BoxMemory::resize_frame(Size frame) {
  if (std::min(frame_.width, frame_.height) < 1) clear();
  const auto resize = [&](Box& box) {
    const double across = 1.0 * frame.width / frame_.width;
    const double down = 1.0 * frame.height / frame_.height;
    box = {box.x * across, box.y * down, box.width * across, box.height * down};
  };
  for (auto& [type, known] : types_) {
    for (Remembered& each : known.boxes) resize(each.box);
    if (known.overflow) resize(known.overflow->box);
  }
  frame_ = frame;
}

void BoxMemory::OfOneType::age(unsigned hold) {
  for (Remembered& old : boxes) ++old.frames_lost;
  std::erase_if(boxes, [&](const Remembered& old) { return old.frames_lost > hold; });
  if (overflow && ++overflow->frames_lost > hold) overflow.reset();
}

void BoxMemory::OfOneType::add(std::span<const Box> found) {
  if (found.size() <= kMaxRegions) {
    for (const Box& box : found) forget_best_match(box);
  }
  for (const Box& box : found) boxes.push_back({box});
  const auto kept = boxes.end() - std::min<ptrdiff_t>(std::ssize(boxes), kMaxRegions);
  for (const Remembered& dropped : std::span(boxes.begin(), kept)) {
    if (!overflow) overflow = dropped;
    if (dropped.box.shorter_side() > overflow->box.shorter_side()) overflow->box = dropped.box;
    overflow->frames_lost = std::min(overflow->frames_lost, dropped.frames_lost);
  }
  boxes.erase(boxes.begin(), kept);
}

void BoxMemory::OfOneType::forget_best_match(const Box& found) {
  const auto likeness = [&](const Remembered& old) {
    return intersection_over_union(old.box, found);
  };
  const auto best = std::ranges::max_element(boxes, {}, likeness);
  if (best != boxes.end() && likeness(*best) >= kSameObject) boxes.erase(best);
}

}  // namespace clvideo

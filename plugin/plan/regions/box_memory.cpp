#include "plan/regions/box_memory.hpp"

#include "plan/regions/regions.hpp"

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

std::vector<Box> BoxMemory::advance(const std::vector<Detection>& detections, unsigned hold) {
  for (Remembered& old : remembered_) ++old.frames_lost;
  std::erase_if(remembered_, [&](const Remembered& old) { return old.frames_lost > hold; });
  if (detections.size() <= kMaxRegions) {
    for (const Detection& detection : detections) forget_best_match(detection);
  }
  for (const Detection& detection : detections) remembered_.push_back({detection});
  // One past the limit covers the whole frame, for as long as any that are dropped here would.
  if (remembered_.size() > kMaxRegions + 1) {
    remembered_.erase(remembered_.begin(), remembered_.end() - (kMaxRegions + 1));
  }

  std::vector<Box> boxes;
  boxes.reserve(remembered_.size());
  for (const Remembered& entry : remembered_) boxes.push_back(entry.detection.box);
  return boxes;
}

void BoxMemory::resize_frame(Size frame) {
  for (Remembered& old : remembered_) {
    const double across = 1.0 * frame.width / frame_.width;
    const double down = 1.0 * frame.height / frame_.height;
    Box& box = old.detection.box;
    box = {box.x * across, box.y * down, box.width * across, box.height * down};
  }
  frame_ = frame;
}

void BoxMemory::forget_best_match(const Detection& detection) {
  const auto likeness = [&](const Remembered& old) {
    return old.detection.type == detection.type
               ? intersection_over_union(old.detection.box, detection.box)
               : 0;
  };
  const auto best = std::ranges::max_element(remembered_, {}, likeness);
  if (best != remembered_.end() && likeness(*best) >= kSameObject) remembered_.erase(best);
}

}  // namespace clvideo

#include "shapes/zone_layout.hpp"

namespace clvideo {
namespace {

Affine stretching(const Box& from, Size to) {
  return Affine::from_unit_to(Box::of(Rect::of(to))).after(Affine::from_unit_to(from).inverse());
}

}  // namespace

std::vector<Shape> ZoneLayout::shapes(std::span<const Zone> zones, Size frame, Orientation turn,
                                      bool in_every_reading) {
  if (!std::ranges::equal(zones, placed_, {}, &Zone::lengths, &Placed::lengths)) {
    std::vector<Placed> placed;
    for (const Zone& zone : zones) {
      const auto old = std::ranges::find(placed_, zone.lengths, &Placed::lengths);
      placed.push_back({zone.lengths, old != placed_.end() ? old->first_frame : frame});
    }
    placed_ = std::move(placed);
  }
  std::vector<Shape> shapes;
  const Affine back = turn.about_origin().inverse();
  const auto add_upright = [&](const Zone& zone, Size stored) {
    const Size upright = turn.transposed ? Size{stored.height, stored.width} : stored;
    shapes.push_back(
        zone.in(upright).mapped(stretching(back(Box::of(Rect::of(upright))), frame).after(back)));
  };
  for (size_t i = 0; i < zones.size(); ++i) {
    shapes.push_back(zones[i].in(frame));
    if (!in_every_reading) continue;
    if (turn != Orientation{}) add_upright(zones[i], frame);
    const Size first = placed_[i].first_frame;
    if (first == frame || !zones[i].counts_pixels()) continue;
    shapes.push_back(zones[i].in(first).mapped(stretching(Box::of(Rect::of(first)), frame)));
    if (turn != Orientation{}) add_upright(zones[i], first);
  }
  return shapes;
}

}  // namespace clvideo

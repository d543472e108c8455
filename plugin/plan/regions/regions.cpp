#include "plan/regions/regions.hpp"

#include <cmath>

#include "plan/regions/visibility.hpp"

namespace clvideo {
namespace {

struct Extent {
  Range pixels;
  bool absurd;
};

// Grows by the margin and rounds outward. Anything past `reach` outside the frame is cut off.
Extent grown(double begin, double size, double margin, int frame, int alignment, int reach) {
  // 10% of 1920 is 192, even if the arithmetic made it a hair more.
  constexpr double rounding = 1e-9;
  const double low = std::floor((begin - margin * size) / alignment + rounding) * alignment;
  const double high = std::ceil((begin + size + margin * size) / alignment - rounding) * alignment;
  const double limit = round_up(frame + reach, alignment);
  return {{static_cast<int>(std::clamp(low, -limit, 2 * limit)),
           static_cast<int>(std::clamp(high, -limit, 2 * limit))},
          low < -limit || high > 2 * limit};
}

}  // namespace

double BlurSettings::sigma_for(double shorter_side) const {
  if (invert || region_strength == 0) return sigma;
  return std::min(kMaxSigma, std::max(sigma, region_strength * shorter_side));
}

void Selection::add(const Box& box) {
  if (overflow || boxes.size() == kMaxRegions) {
    add_overflow(box.shorter_side());
  } else {
    boxes.push_back(box);
  }
}

void Selection::add_overflow(double shorter_side) {
  for (const Box& box : boxes) shorter_side = std::max(shorter_side, box.shorter_side());
  boxes.clear();
  overflow = std::max(overflow.value_or(0), shorter_side);
}

std::vector<Region> regions_for(std::span<const Box> boxes, const BlurSettings& settings,
                                const Picture& picture) {
  const Size alignment = picture.alignment();
  const int feather = static_cast<int>(std::ceil(settings.feather));
  std::vector<Region> regions;
  regions.reserve(boxes.size());
  for (const Box& box : boxes) {
    const double sigma = settings.sigma_for(box.shorter_side());
    if (box.width <= 0 || box.height <= 0 || settings.changes_nothing_at(sigma)) continue;
    const auto [x, absurd_x] =
        grown(box.x, box.width, settings.margin, picture.size.width, alignment.width, feather);
    const auto [y, absurd_y] =
        grown(box.y, box.height, settings.margin, picture.size.height, alignment.height, feather);
    const Rect feathered{{x.begin - feather, x.end + feather},
                         {y.begin - feather, y.end + feather}};
    const Rect bounds = feathered.within(Rect::of(picture.size));
    if (bounds.empty() || x.empty() || y.empty()) continue;
    // The tip of an enormous ellipse would cover next to nothing, so it errs towards covering.
    const bool ellipse = settings.shape == RegionShape::ellipse && !absurd_x && !absurd_y;
    if (settings.invert && settings.shape == RegionShape::ellipse && !ellipse) continue;
    regions.push_back(
        {{1.0 * x.begin, 1.0 * y.begin, 1.0 * x.size(), 1.0 * y.size()}, ellipse, bounds, sigma});
  }
  std::ranges::stable_sort(regions, {}, &Region::sigma);
  return showing_parts(regions, settings.feather, picture.size);
}

}  // namespace clvideo

// The scaler's last pass for a picture that is laid over the output.
#include "plan/color/alpha_layers.hpp"
#include "plan/scale/scaler.hpp"

namespace clvideo {
namespace {

// Of the first and last of `samples`, the shares that lie in a range of luma pixels.
std::array<float, 2> shares_inside(const Grid& grid, Range samples, Range luma) {
  const auto share_of = [&](int sample) {
    const int first = grid.first_edge() + sample * grid.pitch();
    const Range pixels = Range{first, first + grid.sub}.within({0, grid.extent});
    if (pixels.empty()) return 1.0F;
    return static_cast<float>(std::max(pixels.within(luma).size(), 0)) /
           static_cast<float>(pixels.size());
  };
  return {share_of(samples.begin), samples.size() > 1 ? share_of(samples.end - 1) : 1};
}

}  // namespace

void Scaler::add_blend(const Source& gathered, const Layer& to, const Framing& framing,
                       Conversion conversion) {
  const Rect picture = visible(framing);
  const Rect area = to.covering(picture);
  if (area.empty()) return;
  const Blending blending = settings_.blending.value_or(Blending{});
  Blend blend{std::move(conversion)};
  blend.replaces = blending.replaces;
  if (!blending.replaces || output_.format.has_alpha)
    blend.opacity = static_cast<float>(blending.opacity);
  if (takes_alpha()) {
    const std::vector<int> components = gathered.components();
    blend.source_alpha =
        static_cast<int>(std::ranges::find(components, kAlpha) - components.begin());
    blend.source_gain = static_cast<float>(1 / gathered.encoding.scale[kAlpha]);
  }
  const auto [left, right] = shares_inside(to.x, area.x, picture.x);
  const auto [top, bottom] = shares_inside(to.y, area.y, picture.y);
  blend.edges = {left, right, top, bottom};
  // Alpha is in the last layer, so the others still find it as it was.
  if (output_.format.has_alpha) {
    const Layer holder = Source{.layers = targets_}.holder_of(kAlpha);
    Layer alpha = holder.only(std::array{holder.channel_of(kAlpha)});
    if (to.x.sub * to.y.sub > 1) alpha = averaged_onto(builder_, alpha, to, area);
    const double opaque = Encoding::of_codes(output_).scale[kAlpha];
    blend.below = {alpha.view, alpha.window, static_cast<float>(1 / opaque)};
    blend.target_alpha = to.channel_of(kAlpha);
  }
  blend.jobs = {gathered.job({.area = area, .target = to.window})};
  builder_.add({gathered.views(), to.view, std::move(blend)});
}

}  // namespace clvideo

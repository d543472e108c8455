#include "checks.hpp"

#include <cmath>

#include "base/text.hpp"

namespace clvideo::info {
namespace {

// Several tiles each way, and a whole number of none.
constexpr Size kLarge{250, 142};
constexpr Size kSmall{166, 94};
constexpr FrameKind kNv12{GST_VIDEO_FORMAT_NV12, kLarge};
constexpr FrameKind kSmallNv12{GST_VIDEO_FORMAT_NV12, kSmall};
constexpr Rect kZone{{38, 188}, {22, 112}};

// `filter` is also told how many pixels a sample spans.
auto on_each(const std::function<Samples(const Samples&, int)>& filter) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the closure owns the copy.
  return [=](const Components& input) {
    Components output;
    for (const Samples& samples : input)
      output.push_back(filter(samples, input[0].size.width / samples.size.width));
    return output;
  };
}

auto scaling_to(Size size, const Curve& curve, double zoom = 1) {
  return on_each([=](const Samples& samples, int span) {
    return scaled(samples, {size.width / span, size.height / span}, curve, zoom);
  });
}

auto blurring_by(Curve (*curve)(double), double sigma) {
  return on_each(
      [=](const Samples& samples, int span) { return blurred(samples, curve(sigma / span)); });
}

// `distance` takes a place where the zone spans -1 to 1, and gives 1 on the shape's edge. Samples
// within `doubt` of that are not judged.
auto blurring_zone(double sigma, double (*distance)(double, double), double doubt) {
  return on_each([=](const Samples& samples, int span) {
    Samples output = blurred(samples, gaussian(sigma / span));
    for (int y = 0; y < samples.size.height; ++y) {
      for (int x = 0; x < samples.size.width; ++x) {
        const double away = distance(2 * ((x + 0.5) * span - kZone.x.begin) / kZone.x.size() - 1,
                                     2 * ((y + 0.5) * span - kZone.y.begin) / kZone.y.size() - 1);
        if (away > 1 - doubt) output.at(x, y) = away > 1 + doubt ? samples.at(x, y) : NAN;
      }
    }
    return output;
  });
}

double in_rectangle(double x, double y) {
  return std::max(std::abs(x), std::abs(y));
}

double in_ellipse(double x, double y) {
  return std::hypot(x, y);
}

Components small_rgb(const Components& yuv) {
  Components on_one_grid;
  for (const Samples& samples : yuv) on_one_grid.push_back(scaled(samples, kSmall, triangle));
  return rgb_from(on_one_grid);
}

std::vector<Check> make_checks() {
  const std::string scale = "clscale add-borders=false";
  const std::string zone = text("clblur sigma=2 region-strength=0 regions=\"", kZone.x.begin, ",",
                                kZone.y.begin, ",", kZone.x.size(), ",", kZone.y.size(), "\"");
  const auto shrinking = [&](const char* name, GstVideoFormat format, double limit) {
    return Check{
        name, scale, {format, kLarge}, {format, kSmall}, limit, scaling_to(kSmall, triangle)};
  };
  return {
      shrinking("shrink NV12", GST_VIDEO_FORMAT_NV12, 1.5),
      shrinking("shrink RGBx", GST_VIDEO_FORMAT_RGBx, 1.5),
      shrinking("shrink 10-bit I420", GST_VIDEO_FORMAT_I420_10LE, 1),
      {"enlarge NV12", scale, kSmallNv12, kNv12, 1.5, scaling_to(kLarge, triangle)},
      {"zoom by Lanczos", scale + " method=lanczos zoom=1.25", kNv12, kSmallNv12, 1,
       scaling_to(kSmall, lanczos, 1.25)},
      {"convert NV12 to RGBx", scale, kNv12, {GST_VIDEO_FORMAT_RGBx, kSmall}, 1.5, small_rgb},
      {"blur at sigma 2", "clblur sigma=2", kNv12, kNv12, 1, blurring_by(gaussian, 2)},
      {"blur at sigma 9", "clblur sigma=9", kNv12, kNv12, 1.5, blurring_by(gaussian, 9)},
      {"blur by a wide box", "clblur method=box sigma=24", kNv12, kNv12, 1, blurring_by(box, 24)},
      {"rectangular region", zone, kNv12, kNv12, 1, blurring_zone(2, in_rectangle, 0)},
      {"elliptical region", zone + " shape=ellipse", kNv12, kNv12, 1,
       blurring_zone(2, in_ellipse, 0.1)},
  };
}

}  // namespace

const std::vector<Check>& checks() {
  static const std::vector<Check> all = make_checks();
  return all;
}

}  // namespace clvideo::info

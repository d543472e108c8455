#include "support/reference_regions.hpp"

#include <cmath>

namespace clvideo::test {
namespace {

Samples for_each_pixel(const GstVideoInfo& frame, const std::function<double(int, int)>& value) {
  Samples samples(frame.width, frame.height);
  for (int y = 0; y < frame.height; ++y) {
    for (int x = 0; x < frame.width; ++x) samples.at(x, y) = value(x, y);
  }
  return samples;
}

// Whether a line passes through the pixel at the origin, and does not only graze it.
bool crosses_pixel(std::array<double, 2> from, std::array<double, 2> to) {
  double first = 0;
  double last = 1;
  for (const int axis : {0, 1}) {
    const double length = to.at(axis) - from.at(axis);
    if (length == 0 && std::abs(from.at(axis) - 0.5) >= 0.5) return false;
    if (length == 0) continue;
    const auto [enters, leaves] =
        std::minmax({-from.at(axis) / length, (1 - from.at(axis)) / length});
    first = std::max(first, enters);
    last = std::min(last, leaves);
  }
  return last - first > 1e-9;
}

// The coverage of each sample of each component, as an image.
Image by_sample(Image shape, const Samples& coverage) {
  const int fields = shape.info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ? 2 : 1;
  for (size_t c = 0; c < shape.components.size(); ++c) {
    Samples& samples = shape.components[c];
    std::ranges::fill(samples.values, 0);
    for (int y = 0; y < coverage.height; ++y) {
      const int row = (y / fields >> shape.info.finfo->h_sub[c]) * fields + y % fields;
      for (int x = 0; x < coverage.width && row < samples.height; ++x) {
        double& most = samples.at(x >> shape.info.finfo->w_sub[c], row);
        most = std::max(most, coverage.at(x, y));
      }
    }
  }
  return shape;
}

Image combined(Image a, const Image& b, const std::function<double(double, double)>& operation) {
  for (size_t c = 0; c < a.components.size(); ++c)
    std::ranges::transform(a.components[c].values, b.components[c].values,
                           a.components[c].values.begin(), operation);
  return a;
}

}  // namespace

Samples coverage_of(const GstVideoInfo& frame, const Area& box) {
  return for_each_pixel(frame, [&](int x, int y) { return box.holds(x, y) ? 1 : 0; });
}

Samples coverage_of(const GstVideoInfo& frame, const Corners& polygon) {
  return for_each_pixel(frame, [&](int x, int y) {
    double angle = 0;
    for (size_t i = 0; i < polygon.size(); ++i) {
      const auto [ax, ay] = polygon[i];
      const auto [bx, by] = polygon[(i + 1) % polygon.size()];
      if (crosses_pixel({ax - x, ay - y}, {bx - x, by - y})) return 1;
      angle += std::remainder(
          std::atan2(by - y - 0.5, bx - x - 0.5) - std::atan2(ay - y - 0.5, ax - x - 0.5),
          2 * M_PI);
    }
    return std::abs(angle) > M_PI ? 1 : 0;
  });
}

Samples coverage_of(const GstVideoInfo& frame, const Samples& mask, const Area& area) {
  return for_each_pixel(frame, [&](int x, int y) {
    const double across =
        std::clamp((x + 0.5 - area.x) * mask.width / area.width - 0.5, 0.0, mask.width - 1.0);
    const double down =
        std::clamp((y + 0.5 - area.y) * mask.height / area.height - 0.5, 0.0, mask.height - 1.0);
    double sum = 0;
    for (int row = static_cast<int>(down); row <= std::ceil(down); ++row) {
      for (int column = static_cast<int>(across); column <= std::ceil(across); ++column)
        sum += mask.at(column, row) * (1 - std::abs(across - column)) * (1 - std::abs(down - row));
    }
    return area.holds(x, y) ? sum / 255 : 0;
  });
}

Image blended(const Image& under, const Image& over, const Samples& coverage) {
  const Image change =
      combined(combined(over, under, std::minus()), by_sample(under, coverage), std::multiplies());
  Image result = combined(under, change, std::plus());
  result.weighted |= over.weighted;
  return result;
}

Image exact_background(const Image& input, const Samples& kept, const Blurring& blurring) {
  const Image weights =
      combined(by_sample(input, kept), input, [](double share, double) { return 1 - share; });
  Blurring unweighted = blurring;
  unweighted.premultiply = false;
  const Image totals = exact_blur(weights, unweighted);
  const Image plain = exact_blur(input, blurring);
  Image blurred = exact_blur(combined(input, weights, std::multiplies()), unweighted);
  blurred.weighted = plain.weighted;
  // The blur weights colour by alpha, so alpha alone is faded.
  for (int c = 0; plain.weighted && c < 3; ++c) {
    Image faded = input;
    const GstVideoFormatInfo& format = *input.info.finfo;
    faded.components[3] = for_each_pixel(input.info, [&](int x, int y) {
      return input.components[3].at(x, y) *
             weights.components[c].at(x >> format.w_sub[c], y >> format.h_sub[c]);
    });
    blurred.components[c] = exact_blur(faded, blurring).components[c];
  }
  for (size_t c = 0; c < blurred.components.size(); ++c) {
    for (size_t i = 0; i < blurred.components[c].values.size(); ++i) {
      const double total = totals.components[c].values[i];
      double& value = blurred.components[c].values[i];
      if (!plain.weighted || c == 3) value /= total;
      if (total < 1.0 / 256) value = plain.components[c].values[i];
    }
  }
  return blended(blurred, input, kept);
}

}  // namespace clvideo::test

#include "support/accuracy.hpp"

#include <cmath>

namespace clvideo::test {
namespace {

double in_codes(Limit limit, double max_code) {
  switch (limit) {
    case Limit::exact:
      return 0.501;
    case Limit::filtered:
      return std::max(1.0, max_code / 4096);
    case Limit::sampler:
      return 1.5;
    case Limit::coarse:
      break;
  }
  // Below 8 bits, rounding alone is more than that.
  return std::max(1.0, 1.5 * max_code / 255);
}

// The reference adds 1e-12 to every alpha.
bool is_transparent(double alpha) {
  return std::abs(alpha - 1e-12) < 1e-15;
}

}  // namespace

testing::AssertionResult is_within(Limit limit, const Image& actual, const Image& exact) {
  if (actual.info.finfo != exact.info.finfo || actual.info.width != exact.info.width ||
      actual.info.height != exact.info.height) {
    return testing::AssertionFailure() << actual.caps() << " is not " << exact.caps();
  }
  const bool weighted = limit != Limit::exact && exact.weighted && exact.components.size() == 4;
  for (int c = 0; c < static_cast<int>(exact.components.size()); ++c) {
    const auto clipped = [](const Image& image, int component, size_t i) {
      return std::clamp(image.components[component].values[i], 0.0, image.max_code(component));
    };
    const Samples& samples = exact.components[c];
    double bias = 0;
    for (size_t i = 0; i < samples.values.size(); ++i) {
      double got = clipped(actual, c, i);
      double wanted = clipped(exact, c, i);
      // Faint colour counts for less, being a quotient of small sums. Where nothing at all shows,
      // it is a plain sum again.
      const size_t pixel =
          (i / samples.width << exact.info.finfo->h_sub[c]) * exact.components[0].width +
          (i % samples.width << exact.info.finfo->w_sub[c]);
      if (weighted && c < 3 && !is_transparent(exact.components[3].values[pixel])) {
        const double opacity = clipped(exact, 3, pixel) / exact.max_code(3);
        got *= opacity;
        wanted *= opacity;
      }
      if (!(std::abs(got - wanted) <= in_codes(limit, exact.max_code(c)) + 1e-6)) {
        return testing::AssertionFailure()
               << exact.info.finfo->name << " component " << c << " at " << i % samples.width << ","
               << i / samples.width << " of " << samples.width << "x" << samples.height << " is "
               << got << ", not " << wanted;
      }
      bias += (got - wanted) / static_cast<double>(samples.values.size());
    }
    // A smooth result rounds the same way over wide areas, which says nothing about the rounding.
    if (limit == Limit::filtered && samples.values.size() >= 1000 && std::abs(bias) >= 0.3) {
      return testing::AssertionFailure() << "component " << c << " is biased by " << bias;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace clvideo::test

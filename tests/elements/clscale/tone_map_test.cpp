// What tone mapping must keep, whatever the metadata says.
#include <gmock/gmock.h>

#include <cmath>

#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

// Full-range RGB in BT.2020, and in BT.709.
constexpr const char* kPqRgb = "colorimetry=1:1:14:7";
constexpr const char* kHlgRgb = "colorimetry=1:1:15:7";
constexpr const char* kSdrRgb = "colorimetry=1:1:5:1";

double pq_of(double nits) {
  const double root = std::pow(nits / 10000, 0.1593017578125);
  return std::pow((0.8359375 + 18.8515625 * root) / (1 + 18.6875 * root), 78.84375);
}

double hlg_of(double scene) {
  return scene <= 1.0 / 12 ? std::sqrt(3 * scene)
                           : 0.17883277 * std::log(12 * scene - 0.28466892) + 0.55991073;
}

std::string max_cll(int nits) {
  return ",content-light-level=(string)" + std::to_string(nits) + ":0";
}

std::string mastered_at(int nits) {
  return ",mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:" +
         std::to_string(nits * 10000) + ":1";
}

Image row_of(const char* tags, const std::vector<Rgb>& signals) {
  return {raw_caps("RGBA64_LE", static_cast<int>(signals.size()), 1, tags),
          [&](int c, int x, int) { return c == 3 ? 65535 : std::round(65535 * signals[x].at(c)); }};
}

Image row_of_greys(const char* tags, const std::vector<double>& signals) {
  std::vector<Rgb> greys;
  greys.reserve(signals.size());
  for (const double signal : signals) greys.push_back({signal, signal, signal});
  return row_of(tags, greys);
}

double luma_at(const Image& rgb, int x, int y = 0) {
  return 0.2126 * rgb.components[0].at(x, y) + 0.7152 * rgb.components[1].at(x, y) +
         0.0722 * rgb.components[2].at(x, y);
}

class ToneMap : public OnEveryPath {
 protected:
  static Image in_rgb(const Image& input, const std::string& metadata = "",
                      const std::string& tags = kSdrRgb, const char* format = "RGB") {
    const Harness harness(on_path("clscale dither=none"), input.caps() + metadata,
                          raw_caps(format, input.info.width, input.info.height, tags));
    Image result = harness.process(input);
    expect_path(harness.element());
    return result;
  }
};
INSTANTIATE_FOR_EVERY_PATH(ToneMap);

TEST_P(ToneMap, APeakUnderWhiteClipsNothingBelowWhite) {
  const Image greys = row_of_greys(kPqRgb, {pq_of(100), pq_of(150), pq_of(203), pq_of(1000)});
  EXPECT_EQ(in_rgb(greys, max_cll(100)).components[1].values,
            (std::vector<double>{190, 225, 255, 255}));
}

TEST_P(ToneMap, HlgIgnoresStaticMetadata) {
  const Image greys = row_of_greys(kHlgRgb, {0.75, 0.85, 0.9, 1});
  for (const std::string& metadata : {std::string(), mastered_at(400), max_cll(4000)}) {
    EXPECT_EQ(in_rgb(greys, metadata).components[1].values,
              (std::vector<double>{230, 249, 253, 255}))
        << metadata;
  }
}

TEST_P(ToneMap, ASaturatedHighlightKeepsItsShading) {
  // BT.709's (1, 0.25, 0.02) in BT.2020, with 1 for its largest channel.
  const auto orange = [](double nits) {
    return Rgb{pq_of(nits), pq_of(0.4210 * nits), pq_of(0.0793 * nits)};
  };
  const Image result = in_rgb(row_of(kPqRgb, {orange(200), orange(1000)}));
  EXPECT_GE(luma_at(result, 1), luma_at(result, 0) + 15);
}

TEST_P(ToneMap, ABrightRedOfTheTargetsGamutStaysRed) {
  // BT.709's red at 600 nits.
  const Image result = in_rgb(row_of(kPqRgb, {{0.6461, 0.4226, 0.2984}}));
  EXPECT_GE(result.components[0].at(0, 0), 250);
  EXPECT_LT(std::max(result.components[1].at(0, 0), result.components[2].at(0, 0)), 60);
}

TEST_P(ToneMap, MoreLightNeverGivesLessLumaAndGreysStayGrey) {
  constexpr int steps = 200;
  std::vector<Rgb> colors;
  constexpr std::array shares{1.0, 0.5, 0.1, 0.0};
  for (const double r : shares) {
    for (const double g : shares) {
      for (const double b : shares) {
        if (std::max({r, g, b}) == 1) colors.push_back({r, g, b});
      }
    }
  }
  const int rows = static_cast<int>(colors.size());
  for (const bool is_pq : {true, false}) {
    const Image ramps(
        raw_caps("RGBA64_LE", steps, rows, is_pq ? kPqRgb : kHlgRgb), [&](int c, int x, int y) {
          if (c == 3) return 65535.0;
          const double light = std::pow(1e-4, 1 - x / (steps - 1.0)) * colors[y].at(c);
          return std::round(65535 * (is_pq ? pq_of(10000 * light) : hlg_of(light)));
        });
    for (const std::string& metadata : {std::string(), max_cll(50), max_cll(250), max_cll(10000),
                                        mastered_at(400), mastered_at(4000)}) {
      const Image result = in_rgb(ramps, metadata, kSdrRgb, "RGBA64_LE");
      // A quarter of an 8-bit code, for the rounding of a signal at the gamut's edge.
      constexpr double noise = 64;
      for (int y = 0; y < rows; ++y) {
        double most = 0;
        for (int x = 0; x < steps; ++x) {
          most = std::max(most, luma_at(result, x, y));
          ASSERT_GE(luma_at(result, x, y), most - noise)
              << is_pq << metadata << ' ' << x << ',' << y;
        }
      }
      for (int x = 0; x < steps; ++x) {
        ASSERT_NEAR(result.components[0].at(x, 0), result.components[1].at(x, 0), 2);
        ASSERT_NEAR(result.components[2].at(x, 0), result.components[1].at(x, 0), 2);
      }
      EXPECT_NEAR(luma_at(result, steps - 1), 65535, 2);
    }
  }
}

TEST_P(ToneMap, TheResultHasTheCurveOfItsLabel) {
  const Image grey = row_of_greys(kPqRgb, {(450.0 - 64) / 876});
  for (const auto& [tags, code] : {std::pair("1:1:1:1", 63), {"1:1:4:1", 135}, {"sRGB", 142}}) {
    EXPECT_EQ(in_rgb(grey, "", std::string("colorimetry=") + tags).components[1].at(0, 0), code)
        << tags;
  }
}

TEST_P(ToneMap, EightBitsOfHdrAreMappedOnTheWayToRgb) {
  // 127 is a little under 100 nits.
  const Image grey(raw_caps("NV12", 8, 8, "colorimetry=bt2100-pq"),
                   [](int c, int, int) { return c == 0 ? 127 : 128; });
  const Harness to_rgb(on_path("clscale"), grey.caps(), "video/x-raw,format=RGB");
  EXPECT_NEAR(to_rgb.process(grey).components[1].at(3, 3), 189, 1);
  expect_path(to_rgb.element());
  const Harness smaller(on_path("clscale"), grey.caps(), "video/x-raw,width=4,height=4");
  EXPECT_EQ(smaller.process(grey).components[0].at(1, 1), 127);
}

TEST_P(ToneMap, GreyStaysGreyUnderAnotherWhitePoint) {
  // BT.470M, film and DCI-P3.
  for (const char* tags : {"colorimetry=1:1:5:2", "colorimetry=1:1:5:6", "colorimetry=1:1:5:10"}) {
    const Image result = in_rgb(row_of_greys(tags, {0.2, 0.6, 1}));
    for (const Samples& channel : result.components)
      EXPECT_THAT(channel.values, Pointwise(DoubleNear(0), {51, 153, 255})) << tags;
  }
}

}  // namespace
}  // namespace clvideo::test

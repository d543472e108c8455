// Whole plans, as text.
#include <gtest/gtest.h>

#include <cmath>

#include "base/text.hpp"
#include "plan/blur/blur_plan.hpp"
#include "plan/copy_plan.hpp"
#include "plan/scale/scale_plan.hpp"
#include "units/plan/pictures.hpp"

namespace clvideo {
namespace {

std::string printed(const ScaleRequest& request) {
  BlurFilters filters;
  return text('\n', plan_scale(request, filters));
}

std::string printed(const BlurRequest& request) {
  BlurFilters filters;
  MaskCache masks;
  return text('\n', plan_blur(request, filters, masks));
}

TEST(PrintedPlans, ALetterbox) {
  EXPECT_EQ(printed({nv12(32, 16), nv12(16, 16), {{Rect::of({32, 16}), {{0, 16}, {4, 12}}}}}),
            R"(
resample input0(8 bits, 0 of 1) > output0(8 bits, 0 of 1)
  16x8 at 0,0 from 0,0 to 0,4 x(0..32 > 16 span 10, 8 from 15 by 0.125,0.375,0.375,0.125) y(0..16 > 8 span 9, 4 from 7 by 0.125,0.375,0.375,0.125) wide sample
resample input1(8 bits, 0,1 of 2) > output1(8 bits, 0,1 of 2)
  8x4 at 0,0 from 0,0 to 0,2 x(0..16 > 8 span 9, 4 from 7 by 0.125,0.375,0.375,0.125) y(0..8 > 4 span 8, 2 from 3 by 0.125,0.375,0.375,0.125) wide sample
fill > output0(8 bits, 0 of 1) with 16
  16x4 at 0,0 to 0,0
  16x4 at 0,12 to 0,0
fill > output1(8 bits, 0,1 of 2) with 128,128
  8x2 at 0,0 to 0,0
  8x2 at 0,6 to 0,0
)");
}

TEST(PrintedPlans, ATurnWithAlphaInLinearLight) {
  const auto light = std::make_shared<ColorTransform>([](double v) { return v * v; },
                                                      [](double v) { return std::sqrt(v); });
  EXPECT_EQ(printed({rgba(8, 4),
                     rgba(2, 4),
                     {{Rect::of({8, 4}), Rect::of({2, 4}), {.transposed = true, .flip_x = true}},
                      {.filter = {ScaleMethod::nearest},
                       .color_transform = light,
                       .scale_in_linear_light = true}}}),
            R"(
convert_color input0(8 bits, 0,1,2,3 of 4) > scratch(0,1,2,3 of 4) by 0.0039216,0,0,0;0,0.0039216,0,0;0,0,0.0039216,0;0,0,0,0.0039216 decoded, midway 0.25
  8x4 at 0,0 from 0,0 to 0,0 in 0/32
resample scratch(0,1,2,3 of 4) > scratch(0,1,2,3 of 4) premultiply 3 unpremultiply 3 transposed
  4x2 at 0,0 from 0,0 in 0/32 to 0,0 in 128/16 x(0..8 > 4 span 7, 2 from 5 by 1) y(0..4 > 2 span 3, 1 from 0 by 1)
convert_color scratch(0,1,2,3 of 4) > output0(8 bits, 0,1,2,3 of 4) encoded, midway 0.25 by 255,0,0,0;0,255,0,0;0,0,255,0;0,0,0,255
  2x4 at 0,0 from 0,0 in 128/16 to 0,0
192 samples of scratch
)");
}

TEST(PrintedPlans, TwoFeatheredEllipses) {
  EXPECT_EQ(
      printed({gray(64, 32),
               gray(64, 32),
               {{.sigma = 1, .region_strength = 0.5, .shape = RegionShape::ellipse, .feather = 1},
                Selection{{Shape{{8, 8, 12, 12}}, Shape{{18, 18, 2, 2}}}}}}),
      R"(
copy input0(8 bits, 0 of 1) > output0(8 bits, 0 of 1)
  64x32 at 0,0 from 0,0 to 0,0
resample input0(8 bits, 0 of 1) > scratch(0 of 1)
  26x16 at 0,0 from 0,0 to 0,0 in 672/32 x(0..64 > 32 span 16, 16 from 28 by 10 taps) y(0..32 > 16 span 16, 8 from 12 by 10 taps)
  4x4 at 17,17 from 0,0 to -16,-17 in 1184/16 x(0..64 > 64 span 12, 32 from 28 by 9 taps) y(0..32 > 32 span 12, 16 from 12 by 9 taps)
resample scratch(0 of 1) > scratch(0 of 1)
  14x14 at 0,0 from 0,0 in 672/32 to 0,0 in 448/16 x(0..32 > 32 span 24, 16 from 6 by 21 taps) y(0..16 > 16 span 16, 8 from 0 by 16 taps)
resample scratch(0 of 1) > scratch(0 of 1)
  14x14 at 7,7 from 0,0 in 448/16 to -4,-7 in 0/32 x(0..32 > 64 span 6, 32 from 14 by 0.034987,0.32285,0.50352,0.13273,0.0059132) y(0..16 > 32 span 6, 16 from 6 by 0.034987,0.32285,0.50352,0.13273,0.0059132)
cover scratch(0 of 1) > output0(8 bits, 0 of 1) cell 1x1 at 0,0 feather 1
  4x4 at 17,17 from -16,-17 in 1184/16 to 0,0 ellipse 2x2 at 18,18 overlaps 0x3
  14x14 at 7,7 from -4,-7 in 0/32 to 0,0 ellipse 12x12 at 8,8 overlaps 0x3
1248 samples of scratch
)");
}

TEST(PrintedPlans, ACopyThatMakesASpareChromaRow) {
  Picture input = nv12(8, 6);
  input.scan = Scan::interleaved;
  Picture output = input;
  output.has_spare_chroma_row = true;
  EXPECT_EQ(text('\n', plan_copy(input, output)), R"(
copy input0(8 bits, 0 of 1) > output0(8 bits, 0 of 1)
  8x6 at 0,0 from 0,0 to 0,0
copy input1(8 bits, 0,1 of 2) > output1(8 bits, 0,1 of 2)
  4x3 at 0,0 from 0,0 to 0,0
copy output1(8 bits, 0,1 of 2) > output1(8 bits, 0,1 of 2)
  4x1 at 0,3 from 0,-2 to 0,0
)");
}

}  // namespace
}  // namespace clvideo

// What plans cost, counted rather than timed.
#include <gtest/gtest.h>

#include <random>

#include "plan/accesses.hpp"
#include "plan/axes_apart.hpp"
#include "plan/blur/blur_plan.hpp"
#include "plan/copy_plan.hpp"
#include "plan/scale/scale_plan.hpp"
#include "units/plan/pictures.hpp"

namespace clvideo {
namespace {

// Multiplications, as the kernels' blocks do them, and other samples touched.
double work_of(const Plan& plan) {
  double work = 0;
  const auto add = [&](const auto& operation) {
    for (const auto& job : operation.jobs) {
      if constexpr (requires { job.x; }) {
        work += 1.0 * job.area.y.size() * job.read.x.size() * job.y->span();
        work += static_cast<double>(job.area.area()) * job.x->span();
      } else if constexpr (requires { job.read; }) {
        work += static_cast<double>(job.area.area() + job.read.area());
      } else {
        work += 2.0 * job.area.area();
      }
    }
  };
  for (const Pass& pass : plan.passes) std::visit(add, pass.operation);
  return work;
}

Plan blur(const Picture& picture, const BlurSettings& settings,
          std::optional<Selection> boxes = {}) {
  BlurFilters filters;
  MaskCache masks;
  return plan_blur({picture, picture, {settings, std::move(boxes)}}, filters, masks);
}

Plan blur(double sigma, std::optional<Selection> boxes = {}) {
  return blur(gray(3840, 2160), {.sigma = sigma}, std::move(boxes));
}

TEST(Plans, AGaussiansCostStopsGrowingWithSigma) {
  for (const double sigma : {4.1, 7.9, 8.0, 15.9, 32.0, 64.0, 65.0, 256.0}) {
    EXPECT_LT(work_of(blur(sigma)), work_of(blur(4))) << sigma;
  }
}

TEST(Plans, RegionsCostTheirAreaAndShareLaunches) {
  Selection boxes;
  for (int i = 0; i < 32; ++i) boxes.add({{110.0 * i, 60.0 * i, 30.0 + 2 * i, 60}});
  EXPECT_LT(work_of(blur(2, boxes)), work_of(blur(2)) / 8);
  EXPECT_LE(blur(2, boxes).passes.size(), 5);
  EXPECT_TRUE(blur(2, Selection{}).passes.empty());
}

TEST(Plans, BoxAndPixelateCostNoMoreThanALightGaussian) {
  for (const BlurMethod method : {BlurMethod::box, BlurMethod::pixelate}) {
    for (const double sigma : {1.0, 7.9, 8.0, 9.0, 30.0, 100.0, 256.0}) {
      const Plan plan = blur(gray(3840, 2160), {.method = method, .sigma = sigma});
      EXPECT_LT(work_of(plan), 1.1 * work_of(blur(4))) << sigma;
      EXPECT_FALSE(with_axes_apart(plan, 95)) << sigma;
    }
  }
}

Selection random_boxes(Size frame, int count, int largest) {
  std::mt19937 random(3);
  const auto below = [&](int limit) { return static_cast<double>(random() % limit); };
  Selection boxes;
  while (std::ssize(boxes.shapes) < count)
    boxes.add({{below(frame.width), below(frame.height), 1 + below(largest), 1 + below(largest)}});
  return boxes;
}

TEST(Plans, ThousandsOfBoxesCostSomeWholeFrames) {
  const Picture picture = gray(640, 360);
  const double frame = work_of(blur(picture, {.sigma = 4}));
  for (const double feather : {0.0, 3.0, 100.0, 4096.0}) {
    for (const int largest : {8, 300}) {
      for (const double sigma : {1.2, 256.0}) {
        const Plan plan = blur(picture, {.sigma = sigma, .feather = feather},
                               random_boxes(picture.size, 4096, largest));
        EXPECT_LT(work_of(plan), 20 * frame) << feather << ' ' << largest << ' ' << sigma;
      }
    }
  }
}

TEST(Plans, BoxesOfManySizesNeedNoTablesForTheBoxMethod) {
  Selection boxes;
  for (int i = 0; i < 100; ++i) boxes.add({{300.0 * i, 0, 100.0 + 25 * i, 3000}});
  const Picture picture = gray(32767, 64);
  const Plan plan = blur(picture, {.method = BlurMethod::box}, boxes);
  EXPECT_LT(work_of(plan), work_of(blur(picture, {.sigma = 4})));
  for (const Pass& pass : plan.passes)
    EXPECT_FALSE(std::holds_alternative<Resample>(pass.operation));
}

TEST(Plans, AHugeRegionTakesBoundedScratch) {
  for (const double feather : {0.0, 2.0}) {
    const Plan plan = blur(rgba(7680, 4320), {.sigma = 3, .region_strength = 0, .feather = feather},
                           Selection{{Shape{{0, 0, 7680, 4320}}}});
    EXPECT_LT(plan.scratch_samples * sizeof(float), 40 << 20);
  }
}

TEST(Plans, OppositeRatiosCostNoMoreThanTheLargerFrame) {
  for (const int width : {1, 100, 3000}) {
    BlurFilters filters;
    const Picture from = gray(32767, 3);
    const Picture to = gray(width, 32766);
    const Plan plan = plan_scale({from, to, {{Rect::of(from.size), Rect::of(to.size)}}}, filters);
    const Plan apart = with_axes_apart(plan, 256).value_or(plan);
    EXPECT_LT(work_of(apart), 40.0 * std::max(3, width) * 32767) << width;
    EXPECT_LT(apart.scratch_samples, 1 << 20);
    EXPECT_NO_THROW(check_bounds(apart, std::array{plane_shapes(from)}, plane_shapes(to)));
  }
}

TEST(Plans, ABlurredBackdropIsNeverMadeAtFullSize) {
  BlurFilters filters;
  const ScaleRequest request{.input = gray(90, 160),
                             .output = gray(320, 160),
                             .scaling = {.framing = {Rect::of({90, 160}), {{115, 205}, {0, 160}}},
                                         .backdrop = Backdrop{{{0, 320}, {-204, 364}}, 30}}};
  const Plan plan = plan_scale(request, filters);
  EXPECT_EQ(plan.passes.size(), 4);
  EXPECT_TRUE(plan.passes.front().target.frame.is_scratch());
}

TEST(Plans, TheSamplerIsOfferedOnlyWhatItBlendsExactlyEnough) {
  const auto blendable = [](Size to, ScaleFilter filter) {
    BlurFilters filters;
    const ScaleRequest request{
        gray(64, 64), gray(to.width, to.height), {{Rect::of({64, 64}), Rect::of(to)}, {filter}}};
    return std::get<Resample>(plan_scale(request, filters).passes.at(0).operation)
               .jobs.at(0)
               .x_fetches != nullptr;
  };
  EXPECT_TRUE(blendable({32, 32}, {}));
  EXPECT_TRUE(blendable({99, 77}, {}));
  EXPECT_TRUE(blendable({21, 23}, {.antialias = false}));
  EXPECT_FALSE(blendable({21, 23}, {}));
  EXPECT_FALSE(blendable({32, 32}, {.method = ScaleMethod::catrom}));
}

TEST(Plans, MayNotReachOutsideTheirPlanesOrScratch) {
  const auto shapes = [](int width, int height) { return plane_shapes(gray(width, height)); };
  Plan plan = blur(9);
  EXPECT_NO_THROW(check_bounds(plan, std::array{shapes(3840, 2160)}, shapes(3840, 2160)));
  EXPECT_THROW(check_bounds(plan, std::array{shapes(3839, 2160)}, shapes(3840, 2160)),
               std::logic_error);
  EXPECT_THROW(check_bounds(plan, std::array{shapes(3840, 2160)}, shapes(3840, 2159)),
               std::logic_error);
  plan.scratch_samples /= 2;
  EXPECT_THROW(check_bounds(plan, std::array{shapes(3840, 2160)}, shapes(3840, 2160)),
               std::logic_error);
  EXPECT_THROW(
      check_bounds(plan_copy(nv12(8, 8), nv12(8, 8)), std::array{shapes(8, 8)}, shapes(8, 8)),
      std::logic_error);
}

TEST(Plans, MayNotReadAnInputThatIsNotGivenOrTakeItForAnotherType) {
  const std::vector<PlaneShape> shapes = plane_shapes(gray(8, 8));
  PlanBuilder builder;
  add_copy(builder, add_input(builder, gray(8, 8), 1), begin_output(builder, gray(8, 8)));
  const Plan plan = builder.finish();
  EXPECT_NO_THROW(check_bounds(plan, std::array{shapes, shapes}, shapes));
  EXPECT_THROW(check_bounds(plan, std::array{shapes}, shapes), std::logic_error);
  std::vector<PlaneShape> words = shapes;
  words[0].type = SampleType::u16;
  EXPECT_THROW(check_bounds(plan, std::array{shapes, words}, shapes), std::logic_error);
}

}  // namespace
}  // namespace clvideo

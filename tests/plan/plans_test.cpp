// What plans cost, counted rather than timed.
#include <gtest/gtest.h>

#include "plan/blur_plan.hpp"
#include "plan/scale_plan.hpp"

namespace clvideo {
namespace {

Picture gray(int width, int height) {
  return {.format = {.components = {Component{}}}, .size = {width, height}};
}

// Multiplications, as the kernels' blocks do them.
double work_of(const Plan& plan) {
  double work = 0;
  for (const Pass& pass : plan.passes) {
    for (const Job& job : pass.jobs) {
      if (!job.x_table) continue;
      work += 1.0 * job.area.y.size() * sources_read(*job.x_table, job.area.x).size() *
              job.y_table->span;
      work += static_cast<double>(job.area.area()) * job.x_table->span;
    }
  }
  return work;
}

Plan blur(double sigma, std::optional<std::vector<Box>> boxes = {}) {
  BlurFilters filters;
  return plan_blur({gray(3840, 2160), {.sigma = sigma}, std::move(boxes)}, filters);
}

TEST(Plans, AGaussiansCostStopsGrowingWithSigma) {
  for (const double sigma : {4.1, 7.9, 8.0, 15.9, 32.0, 64.0, 65.0, 256.0}) {
    EXPECT_LT(work_of(blur(sigma)), work_of(blur(4))) << sigma;
  }
}

TEST(Plans, RegionsCostTheirAreaAndShareLaunches) {
  std::vector<Box> boxes;
  boxes.reserve(32);
  for (int i = 0; i < 32; ++i) boxes.push_back({110.0 * i, 60.0 * i, 30.0 + 2 * i, 60});
  EXPECT_LT(work_of(blur(2, boxes)), work_of(blur(2)) / 10);
  EXPECT_LE(blur(2, boxes).passes.size(), 5);
  EXPECT_TRUE(blur(2, std::vector<Box>{}).passes.empty());
}

TEST(Plans, ABlurredBackdropIsNeverMadeAtFullSize) {
  BlurFilters filters;
  const ScaleRequest request{.input = gray(90, 160),
                             .output = gray(320, 160),
                             .framing = {Rect::of({90, 160}), {{115, 205}, {0, 160}}},
                             .backdrop = Backdrop{{{0, 320}, {-204, 364}}, 30}};
  const Plan plan = plan_scale(request, filters);
  EXPECT_EQ(plan.passes.size(), 4);
  EXPECT_EQ(plan.passes.front().target.surface, Surface::scratch);
}

TEST(Plans, TheSamplerIsOfferedOnlyWhatItBlendsExactlyEnough) {
  const auto blendable = [](Size to, ScaleFilter filter) {
    BlurFilters filters;
    const ScaleRequest request{
        gray(64, 64), gray(to.width, to.height), {Rect::of({64, 64}), Rect::of(to)}, {filter}};
    return plan_scale(request, filters).passes.at(0).jobs.at(0).x_fetches != nullptr;
  };
  EXPECT_TRUE(blendable({32, 32}, {}));
  EXPECT_TRUE(blendable({99, 77}, {}));
  EXPECT_TRUE(blendable({21, 23}, {.antialias = false}));
  EXPECT_FALSE(blendable({21, 23}, {}));
  EXPECT_FALSE(blendable({32, 32}, {.method = ScaleMethod::catrom}));
}

}  // namespace
}  // namespace clvideo

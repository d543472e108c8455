// What plans cost, counted rather than timed.
#include <gtest/gtest.h>

#include "pictures.hpp"
#include "plan/blur_plan.hpp"
#include "plan/copy_plan.hpp"
#include "plan/scale_plan.hpp"

namespace clvideo {
namespace {

// Multiplications, as the kernels' blocks do them.
double work_of(const Plan& plan) {
  double work = 0;
  for (const Pass& pass : plan.passes) {
    const auto* resampling = std::get_if<Resample>(&pass.operation);
    if (resampling == nullptr) continue;
    for (const Resample::Job& job : resampling->jobs) {
      work += 1.0 * job.area.y.size() * job.x->sources(job.area.x).size() * job.y->span();
      work += static_cast<double>(job.area.area()) * job.x->span();
    }
  }
  return work;
}

Plan blur(double sigma, std::optional<Selection> boxes = {}) {
  BlurFilters filters;
  return plan_blur({gray(3840, 2160), gray(3840, 2160), {.sigma = sigma}, std::move(boxes)},
                   filters);
}

TEST(Plans, AGaussiansCostStopsGrowingWithSigma) {
  for (const double sigma : {4.1, 7.9, 8.0, 15.9, 32.0, 64.0, 65.0, 256.0}) {
    EXPECT_LT(work_of(blur(sigma)), work_of(blur(4))) << sigma;
  }
}

TEST(Plans, RegionsCostTheirAreaAndShareLaunches) {
  Selection boxes;
  for (int i = 0; i < 32; ++i) boxes.add({110.0 * i, 60.0 * i, 30.0 + 2 * i, 60});
  EXPECT_LT(work_of(blur(2, boxes)), work_of(blur(2)) / 10);
  EXPECT_LE(blur(2, boxes).passes.size(), 5);
  EXPECT_TRUE(blur(2, Selection{}).passes.empty());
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
  EXPECT_NO_THROW(check_bounds(plan, shapes(3840, 2160), shapes(3840, 2160)));
  EXPECT_THROW(check_bounds(plan, shapes(3839, 2160), shapes(3840, 2160)), std::logic_error);
  EXPECT_THROW(check_bounds(plan, shapes(3840, 2160), shapes(3840, 2159)), std::logic_error);
  plan.scratch_samples /= 2;
  EXPECT_THROW(check_bounds(plan, shapes(3840, 2160), shapes(3840, 2160)), std::logic_error);
  EXPECT_THROW(check_bounds(plan_copy(nv12(8, 8), nv12(8, 8)), shapes(8, 8), shapes(8, 8)),
               std::logic_error);
}

}  // namespace
}  // namespace clvideo

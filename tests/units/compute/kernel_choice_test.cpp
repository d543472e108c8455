// Which programs and how many launches, with no device.
#include "compute/launch/kernel_choice.hpp"

#include <gmock/gmock.h>

#include <set>

#include "plan/schedule.hpp"
#include "plan/warm_up.hpp"
#include "units/plan/pictures.hpp"

namespace clvideo {
namespace {

const DeviceInfo kGpu{.kind = DeviceKind::discrete, .local_memory = 1 << 15, .largest_group = 256};
const Picture kHd = nv12(1920, 1080);
const FrameTypes kImages(plane_shapes(kHd), plane_shapes(kHd), {1, 2});

std::set<ProgramKey> programs_of(const std::vector<Plan>& plans) {
  std::set<ProgramKey> all;
  for (const Plan& plan : plans) {
    for (const ProgramKey& key : programs_for(plan, kImages, kGpu)) all.insert(key);
  }
  return all;
}

size_t launches_of(const Plan& plan) {
  std::vector<ProgramKey> keys;
  std::vector<size_t> kernels;
  for (const Pass& pass : plan.passes) {
    const bool reads_image = !pass.sources.empty() && pass.sources[0].frame.is_input();
    keys.push_back(program_for(pass, kImages, reads_image, kGpu));
    kernels.push_back(std::ranges::find(keys, keys.back()) - keys.begin());
  }
  return schedule(plan, kernels, [](const View& input) { return input.plane; }).size();
}

size_t launches_of(const Picture& picture, const BlurSettings& settings,
                   std::optional<Selection> boxes = {}) {
  BlurFilters filters;
  MaskCache masks;
  return launches_of(
      plan_blur({picture, picture, {settings, std::move(boxes), true}}, filters, masks));
}

TEST(Programs, OneServesEveryPlaneStageAndSigmaOfABlur) {
  EXPECT_EQ(programs_of(possible_plans(BlurRequest{kHd, kHd})).size(), 1);
  EXPECT_EQ(programs_of(possible_plans(BlurRequest{kHd, kHd, {{}, Selection{}, true}})).size(), 2);
  EXPECT_EQ(
      programs_of(possible_plans(BlurRequest{kHd, kHd, {{.invert = true}, Selection{}, true}}))
          .size(),
      2);
}

TEST(Launches, AreOneForEachStageOfABlur) {
  EXPECT_EQ(launches_of(kHd, {.sigma = 2}), 1);
  EXPECT_EQ(launches_of(kHd, {.sigma = 32}), 3);
  EXPECT_EQ(launches_of(nv12(1280, 720), {.sigma = 6}), 1);
  EXPECT_EQ(launches_of(kHd, {.method = BlurMethod::box, .sigma = 100}), 2);
  Picture interlaced = kHd;
  interlaced.scan = Scan::interleaved;
  EXPECT_EQ(launches_of(interlaced, {.sigma = 32}), 3);

  Selection boxes;
  for (int i = 0; i < 32; ++i) boxes.add({{50.0 * i, 20.0 * i, 48.0 + 6 * i, 200}});
  EXPECT_EQ(launches_of(kHd, {}, boxes), 3);
  EXPECT_EQ(launches_of(kHd, {.feather = 4}, boxes), 4);
}

TEST(Launches, AreOneForEachStageOfAScaling) {
  BlurFilters filters;
  const Framing letterbox{Rect::of(kHd.size), {{0, 640}, {140, 500}}};
  EXPECT_EQ(launches_of(plan_scale({kHd, nv12(640, 640), {letterbox}}, filters)), 2);
  const ScaleRequest vertical{
      .input = nv12(1080, 1920),
      .output = kHd,
      .scaling = {.framing = {Rect::of({1080, 1920}), {{656, 1264}, {0, 1080}}},
                  .backdrop = Backdrop{{{0, 1920}, {-1167, 2247}}, 30}}};
  EXPECT_EQ(launches_of(plan_scale(vertical, filters)), 3);
}

}  // namespace
}  // namespace clvideo

#include "compute/launch/kernel_choice.hpp"

#include <gmock/gmock.h>

#include <set>

#include "plan/blur_plan.hpp"
#include "plan/pictures.hpp"

namespace clvideo {
namespace {

std::set<std::string> programs_for(const BlurRequest& request, const std::vector<int>& texels) {
  BlurFilters filters;
  const DeviceInfo gpu{.kind = DeviceKind::discrete, .local_memory = 1 << 15, .largest_group = 256};
  std::set<std::string> programs;
  for (const KernelChoice& choice : kernels_for(plan_blur(request, filters), texels, gpu))
    programs.insert(std::string(choice.own_file) + choice.program.options());
  return programs;
}

TEST(Programs, CanBeListedWithNoDeviceAndDependOnLayoutsAlone) {
  const auto light = programs_for({nv12(64, 48), nv12(64, 48), {.sigma = 1}}, {1, 2});
  EXPECT_EQ(light.size(), 2);
  EXPECT_EQ(programs_for({nv12(1920, 1080), nv12(1920, 1080), {.sigma = 3}}, {1, 2}), light);
  EXPECT_THAT(light, testing::Contains(testing::AllOf(testing::HasSubstr(" -DSOURCE_TEXEL=2"),
                                                      testing::HasSubstr(" -DTARGET_1=1"))));
  EXPECT_NE(programs_for({nv12(64, 48), nv12(64, 48), {.sigma = 1}}, {0, 0}), light);
}

TEST(Programs, KeysAreEqualExactlyWhenTheirOptionsAndOperationsAre) {
  const View bytes = View::packed(Surface::input, 0, 1, 4);
  const View words = View::packed(Surface::input, 0, 2, 4);
  const std::vector<Pass> passes{{{bytes}, bytes, Copy{}},
                                 {{words}, bytes, Copy{}},
                                 {{bytes}, words, Copy{}},
                                 {{}, bytes, Fill{}},
                                 {{}, bytes, Composite{}},
                                 {{View{}}, bytes, Composite{}},
                                 {{View{}}, bytes, Composite{.unpremultiply = 3}},
                                 {{bytes}, bytes, Mix{}},
                                 {{bytes}, bytes, Mix{.dither = true}},
                                 {{bytes}, bytes, Resample{}},
                                 {{bytes}, bytes, Resample{.premultiply = 3}},
                                 {{bytes}, bytes, Resample{.unpremultiply = 3}},
                                 {{bytes}, bytes, Resample{.dither = true}},
                                 {{bytes}, bytes, Resample{.transposed = true}}};
  std::set<std::string> builds;
  for (const Pass& pass : passes) {
    const ProgramKey key(pass);
    builds.insert(std::string(key.operation()) + key.options());
    for (const Pass& other : passes) EXPECT_EQ(key == ProgramKey(other), &pass == &other);
  }
  EXPECT_EQ(builds.size(), passes.size());
}

}  // namespace
}  // namespace clvideo

// That the special kernels run where they should, by the layer's count of launches.
#include "robustness/scene.hpp"
#include "support/accuracy.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

void expect_scaled_by(const std::string& kernel, const std::string& from, const std::string& to,
                      Limit limit, int launches = 1) {
  const Image input = Image::noise(from);
  const Harness scale("clscale add-borders=false memory-path=image", from, to);
  const long all_before = calls_starting_with("clEnqueueNDRangeKernel");
  const long before = launches_of(kernel);
  const Image result = scale.process(input);
  EXPECT_TRUE(is_within(limit, result, exact_scale(input, result.info))) << kernel;
  EXPECT_EQ(launches_of(kernel) - before, launches) << kernel;
  EXPECT_EQ(calls_starting_with("clEnqueueNDRangeKernel") - all_before, launches) << kernel;
}

TEST(KernelsOfAGpu, EachRunsForItsKindOfScaling) {
  const auto try_each = [] {
    const std::string bytes = raw_caps("GRAY8", 48, 32);
    expect_scaled_by("sample", bytes, raw_caps("GRAY8", 71, 45), Limit::sampler);
    expect_scaled_by("sample", bytes, raw_caps("GRAY8", 24, 16), Limit::sampler);
    expect_scaled_by("resample", bytes, raw_caps("GRAY8", 13, 11), Limit::filtered);
    expect_scaled_by("resample", raw_caps("GRAY16_LE", 1100, 4), raw_caps("GRAY16_LE", 5, 3),
                     Limit::filtered, 2);
  };
  in_own_process(on_a_discrete_gpu(), try_each);
}

TEST(KernelsOfAGpu, ForRegionsCopyFramesToo) {
  in_own_process(on_a_discrete_gpu(), [] {
    for (const char* format : {"NV12", "P010_10LE"}) {
      const Image input = Image::noise(raw_caps(format, 70, 34));
      const Harness blur("clblur roi=*", input.caps(), "video/x-raw(memory:CLMemory)");
      const long before = launches_of("cover");
      EXPECT_EQ(blur.process(input).components, input.components);
      EXPECT_EQ(launches_of("cover"), before + 1);
    }
    EXPECT_EQ(launches_of("copy"), 0);
  });
}

}  // namespace
}  // namespace clvideo::test

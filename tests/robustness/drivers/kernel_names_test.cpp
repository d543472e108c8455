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

struct KernelCase {
  const char *from, *to;
  std::array<int, 4> sizes;
  Scaling how;
  int launches = 1;
};

void expect_scaled_by(const std::string& kernel, const KernelCase& row,
                      const std::string& path = "auto") {
  const auto [width, height, new_width, new_height] = row.sizes;
  const Scaling& how = row.how;
  const Image input = Image::noise(raw_caps(row.from, width, height));
  std::string element = "clscale add-borders=false memory-path=" + path + " method=" + how.method +
                        " video-direction=" + how.direction +
                        (how.linear_light ? " gamma-decode=true" : "");
  if (how.crop)
    element +=
        " crop-left=" + std::to_string(how.crop->x) + " crop-top=" + std::to_string(how.crop->y);
  SCOPED_TRACE(element + ' ' + row.from + " to " + row.to + ' ' + std::to_string(new_width));
  const Harness scale(element, input.caps(), raw_caps(row.to, new_width, new_height));
  const long before = launches_of(kernel);
  const Image result = scale.process(input);
  EXPECT_TRUE(is_within(Limit::coarse, result, exact_scale(input, result.info, how)));
  EXPECT_EQ(launches_of(kernel) - before, row.launches);
}

TEST(KernelsOfAGpu, FuseLinearLightWithItsFilters) {
  in_own_process(on_a_discrete_gpu(), [] {
    const Scaling linear{.linear_light = true};
    for (const KernelCase& row : {
             KernelCase{"NV12", "NV12", {600, 90, 300, 45}, linear},
             {"NV12", "NV12", {601, 91, 427, 64}, linear},
             {"NV12", "NV12", {60, 19, 301, 77}, linear},
             {"NV12", "NV12", {600, 90, 10, 45}, linear, 0},
             {"UYVY", "NV12", {600, 90, 100, 45}, {.linear_light = true, .direction = "180"}},
             {"NV12", "RGB", {301, 90, 50, 200}, {.linear_light = true, .direction = "90l"}},
             {"NV12",
              "NV12",
              {301, 90, 99, 50},
              {.linear_light = true, .crop = Area{3, 1, 298, 89}}},
             {"RGB", "I420", {60, 19, 31, 7}, linear},
             {"Y444", "NV12", {60, 19, 31, 7}, linear},
             {"NV12", "NV12", {60, 19, 61, 17}, {.method = "lanczos", .linear_light = true}},
             {"RGBA", "RGBA", {60, 19, 31, 7}, linear, 0},
         }) {
      expect_scaled_by("decode_resample", row);
    }
  });
}

TEST(KernelsOfAGpu, ShrinkByAboutTwoInTiles) {
  in_own_process(on_a_discrete_gpu(), [] {
    for (const KernelCase& row : {
             KernelCase{"NV12", "NV12", {600, 92, 300, 46}},
             {"NV12", "NV12", {598, 90, 299, 45}},
             {"NV21", "I420", {301, 37, 160, 40}, {.direction = "180"}},
             {"I420", "RGB", {80, 80, 40, 40}, {.direction = "90l"}},
             {"P010_10LE", "P010_10LE", {300, 20, 150, 10}},
             {"GRAY16_LE", "GRAY8", {20, 4, 10, 2}},
             {"NV12", "NV12", {600, 90, 400, 60}},
             {"NV12", "NV12", {600, 90, 300, 30}},
             {"UYVY", "NV12", {600, 92, 300, 46}},
             {"GRAY8", "RGB", {300, 40, 150, 20}},
             {"GRAY8", "NV24", {300, 40, 150, 20}},
         }) {
      expect_scaled_by("resample", row, "buffer");
    }
  });
}

TEST(KernelsOfAGpu, BordersShareTheLaunchOfAConversion) {
  in_own_process(on_a_discrete_gpu(), [] {
    const Image input = Image::noise(raw_caps("NV12", 64, 36, "pixel-aspect-ratio=1/1"));
    const Harness scale("clscale border-color=0xff102030", input.caps(),
                        raw_caps("RGB", 32, 32, "pixel-aspect-ratio=1/1"));
    const long before = calls_starting_with("clEnqueueNDRangeKernel");
    const Image result = scale.process(input);
    EXPECT_TRUE(is_within(
        Limit::coarse, result,
        exact_scale(input, result.info, {.picture = Area{0, 7, 32, 18}, .border = 0xff102030})));
    EXPECT_EQ(calls_starting_with("clEnqueueNDRangeKernel") - before, 2);
  });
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

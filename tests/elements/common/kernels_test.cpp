// Every kernel once, on frames small enough for a simulator. See meson.build for where these run.
#include "support/accuracy.hpp"
#include "support/cube.hpp"
#include "support/harness.hpp"
#include "support/mixing.hpp"
#include "support/reference_fields.hpp"
#include "support/reference_regions.hpp"

namespace clvideo::test {
namespace {

class Kernels : public OnEveryPath {};
INSTANTIATE_FOR_EVERY_PATH(Kernels);

TEST_P(Kernels, Scale) {
  struct Row {
    const char *from, *to;
    std::array<int, 4> sizes;
    std::string direction = "identity";
  };
  for (const Row& row :
       {Row{"NV12", "NV12", {23, 19, 9, 37}}, Row{"NV12", "NV12", {20, 12, 10, 6}},
        Row{"P010_10LE", "P010_10LE", {38, 14, 19, 7}}, Row{"RGBA", "RGBA", {141, 3, 135, 2}},
        Row{"RGBx", "RGBx", {5, 3, 11, 7}}, Row{"GRAY16_LE", "GRAY16_LE", {1100, 1, 1, 2}},
        Row{"v210", "v210", {20, 5, 9, 3}}, Row{"NV12", "RGB", {7, 9, 10, 5}, "90r"}}) {
    const auto [width, height, new_width, new_height] = row.sizes;
    const Image input = Image::noise(raw_caps(row.from, width, height));
    const Harness harness(on_path("clscale video-direction=" + row.direction), input.caps(),
                          raw_caps(row.to, new_width, new_height));
    const Image result = harness.process(input);
    const Limit limit = std::string(GetParam()) == "image" || row.direction != "identity"
                            ? Limit::sampler
                            : Limit::filtered;
    EXPECT_TRUE(is_within(input.max_code(0) > 255 ? Limit::filtered : limit, result,
                          exact_scale(input, result.info, {.direction = row.direction})));
    expect_path(harness.element());
  }
}

// Several tiles each way, quads that are not aligned, and borders.
TEST_P(Kernels, Tiles) {
  const Image input = Image::noise(raw_caps("NV12", 550, 10, "pixel-aspect-ratio=1/1"));
  for (const char* format : {"NV12", "RGB"}) {
    const Harness harness(on_path("clscale crop-left=2 crop-right=4 crop-top=2"), input.caps(),
                          raw_caps(format, 272, 8, "pixel-aspect-ratio=1/1"));
    const Image result = harness.process(input);
    EXPECT_TRUE(
        is_within(Limit::coarse, result,
                  exact_scale(input, result.info,
                              {.crop = Area{2, 2, 544, 8}, .picture = Area{0, 2, 272, 4}})));
    expect_path(harness.element());
  }
}

TEST_P(Kernels, Curves) {
  const Image hdr = Image::noise(raw_caps("P010_10LE", 135, 21, "colorimetry=bt2100-pq"));
  const Harness tone_map(on_path("clscale"), hdr.caps(),
                         raw_caps("NV12", 135, 21, "colorimetry=bt709"));
  const Image mapped = tone_map.process(hdr);
  EXPECT_TRUE(
      is_within(Limit::coarse, mapped, exact_scale(hdr, mapped.info, {.tone = ToneMapping{}})));
  expect_path(tone_map.element());

  const Image sdr = Image::noise(raw_caps("I420", 23, 19));
  const Harness linear(on_path("clscale add-borders=false gamma-decode=true video-direction=90r"),
                       sdr.caps(), raw_caps("I420", 9, 14));
  const Image scaled = linear.process(sdr);
  EXPECT_TRUE(is_within(Limit::coarse, scaled,
                        exact_scale(sdr, scaled.info, {.linear_light = true, .direction = "90r"})));
  expect_path(linear.element());
}

TEST_P(Kernels, Lut) {
  for (const Cube& cube : {Cube{3}, Cube{4, false}}) {
    const ScratchFile file(cube.text());
    const Image input = Image::noise(raw_caps("RGB", 23, 5));
    const Harness harness(on_path("clscale lut=" + file.path()), input.caps());
    EXPECT_TRUE(is_within(Limit::filtered, harness.process(input),
                          exact_scale(input, input.info, {.lut = cube})));
    expect_path(harness.element());
  }
}

TEST_P(Kernels, Blend) {
  const Image frame = Image::noise(raw_caps("A420", 38, 10));
  const Laid text{Image::noise(raw_caps("BGRA", 33, 5), 2), {3, 3, 33, 5}};
  const Harness harness(on_path("cloverlaycompositor"), frame.caps());
  const Image result =
      harness.process(with_overlays(frame.to_buffer(), {overlay_of(text.image, text.area).get()}));
  EXPECT_TRUE(is_within(Limit::coarse, result, exact_mix(frame, {text})));
  expect_path(harness.element());
}

TEST_P(Kernels, Deinterlace) {
  const std::string caps = raw_caps("YUY2", 26, 7, "interlace-mode=interleaved");
  const std::array frames{Image::noise(caps), Image::noise(caps, 2)};
  const std::array<ShownField, 4> fields{
      {{frames.data(), 1}, {frames.data(), 0}, {&frames[1], 1}, {&frames[1], 0}}};
  for (const std::string method : {"bwdif", "yadif"}) {
    const Harness harness(on_path("cldeinterlace fields=top method=" + method), caps);
    harness.push_and_pull(frames[0].to_buffer());
    const Image result = harness.process(frames[1]);
    EXPECT_TRUE(is_within(Limit::exact, result, exact_deinterlace(fields, 1, method, result.info)));
    expect_path(harness.element());
  }
}

TEST_P(Kernels, Weigh) {
  const Image input = Image::noise(raw_caps("NV12", 23, 19));
  const Harness harness(on_path("clscale add-borders=false crop-left=3 video-direction=horiz"),
                        input.caps(), raw_caps("NV12", 9, 26));
  const Image result = harness.process(input);
  EXPECT_TRUE(is_within(
      Limit::filtered, result,
      exact_scale(input, result.info, {.crop = Area{3, 0, 20, 19}, .direction = "horiz"})));
  expect_path(harness.element());
}

TEST_P(Kernels, Slide) {
  const Image input = Image::noise(raw_caps("GRAY8", 37, 21));
  const Harness harness(on_path("clblur method=box sigma=9"), input.caps());
  EXPECT_TRUE(is_within(Limit::filtered, harness.process(input),
                        exact_blur(input, {.sigma = 9, .method = "box"})));
  expect_path(harness.element());
}

TEST_P(Kernels, Blur) {
  const Image input = Image::noise(raw_caps("NV12", 27, 18));
  const Harness harness(on_path("clblur sigma=9 region-strength=0"), input.caps());
  const Image blurred = exact_blur(input, {.sigma = 9});
  EXPECT_TRUE(is_within(Limit::coarse, harness.process(input), blurred));
  harness.set("regions", "2,2,12,10;8,6,40,40");
  EXPECT_TRUE(is_within(Limit::coarse, harness.process(input),
                        pasted(pasted(input, blurred, {2, 2, 12, 10}), blurred, {8, 6, 40, 40})));
  harness.set("method", "fill");
  harness.set("invert", "true");
  harness.set("regions", "4,4,10,10;6,6,10,10");
  harness.set("feather", "0.01");
  EXPECT_TRUE(is_within(Limit::exact, harness.process(input),
                        pasted(pasted(exact_fill(input.info, 0xff000000), input, {4, 4, 10, 10}),
                               input, {6, 6, 10, 10})));
  expect_path(harness.element());
}

TEST_P(Kernels, Background) {
  const Image input = Image::noise(raw_caps("NV12", 27, 18));
  const Harness harness(on_path("clblur sigma=2 invert=true regions=polygon:3,2,30,7,9,20"),
                        input.caps());
  const Samples kept = coverage_of(input.info, Corners{{3, 2}, {30, 7}, {9, 20}});
  EXPECT_TRUE(is_within(Limit::filtered, harness.process(input),
                        exact_background(input, kept, {.sigma = 2})));
  expect_path(harness.element());
}

}  // namespace
}  // namespace clvideo::test

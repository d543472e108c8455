// clblur over masks and polygons, and round them.
#include <gmock/gmock.h>

#include <cmath>

#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/merger.hpp"
#include "support/reference_regions.hpp"

namespace clvideo::test {
namespace {

class Masks : public OnEveryPath {
 protected:
  static Image black(const Image& like) { return exact_fill(like.info, 0xff000000); }
  static Area all_of(const Image& image) { return {0, 0, image.info.width, image.info.height}; }
  static Image gray8(int width, int height, const Image::Pattern& pattern) {
    return {raw_caps("GRAY8", width, height), pattern};
  }
  // Off centre, with a soft edge, and cut by the right side.
  static Image blob() {
    return gray8(13, 9, [](int, int x, int y) {
      const double cell = std::round(std::clamp(4.2 - std::hypot(x - 9, y - 3.5), 0.0, 1.0) * 255);
      return cell >= 230 ? 255 : cell;
    });
  }

  static void expect_untouched_outside(const Image& result, const Image& input, Samples coverage) {
    for (double& value : coverage.values) value = value > 0 ? 1 : 0;
    EXPECT_TRUE(blended(result, input, coverage).components == input.components)
        << "a sample outside changed";
  }

  static std::vector<std::string> kinds_of_picture() {
    return {raw_caps("NV12", 83, 47),
            raw_caps("RGBA", 60, 40),
            raw_caps("P010_10LE", 50, 30),
            raw_caps("A420", 50, 30),
            raw_caps("YUY2", 50, 30),
            raw_caps("v210", 54, 30),
            raw_caps("I420", 52, 40, "interlace-mode=interleaved")};
  }
};
INSTANTIATE_FOR_EVERY_PATH(Masks);

TEST_P(Masks, EveryFormatTakesAMaskAndAPolygon) {
  const ObjectPtr<GstPad> pad(gst_element_get_static_pad(Harness("clblur", "").element(), "sink"));
  const CapsPtr all(gst_pad_get_pad_template_caps(pad.get()));
  const CapsPtr plain(
      gst_caps_intersect(all.get(), CapsPtr(gst_caps_from_string("video/x-raw")).get()));
  const GValue* formats = gst_structure_get_value(gst_caps_get_structure(plain.get(), 0), "format");
  ASSERT_GT(gst_value_list_get_size(formats), 60);
  for (guint i = 0; i < gst_value_list_get_size(formats); ++i) {
    const std::string format = g_value_get_string(gst_value_list_get_value(formats, i));
    if (format == "RGB8P") continue;  // it comes out in another palette
    const Image input = Image::noise(raw_caps(format, 48, 24));
    const Harness harness(on_path("clblur method=fill roi=mask regions=polygon:1,2,13,5,4,21"),
                          input.caps());
    Samples coverage = coverage_of(input.info, blob().components[0], all_of(input));
    std::ranges::transform(coverage.values,
                           coverage_of(input.info, Corners{{1, 2}, {13, 5}, {4, 21}}).values,
                           coverage.values.begin(), std::plus());
    const Image result = harness.process(with_mask(input, blob()));
    EXPECT_TRUE(is_within(Limit::filtered, result, blended(input, black(input), coverage)));
    expect_untouched_outside(result, input, coverage);
  }
}

TEST_P(Masks, BlurByTheirCoverage) {
  for (const std::string& caps : kinds_of_picture()) {
    const Image input = Image::noise(caps);
    const Harness harness(on_path("clblur roi=mask region-strength=0.1"), caps);
    const Samples coverage = coverage_of(input.info, blob().components[0], all_of(input));
    const Image result = harness.process(with_mask(input, blob()));
    EXPECT_TRUE(
        is_within(input.info.height > 40 ? Limit::coarse : Limit::filtered, result,
                  blended(input, exact_blur(input, {.sigma = 0.1 * input.info.height}), coverage)))
        << caps;
    expect_untouched_outside(result, input, coverage);
    expect_path(harness.element());
  }
}

TEST_P(Masks, VideosWhiteAndAnyCellOfAFaintOneCoverFully) {
  const Image white = gray8(4, 1, [](int, int, int) { return 255; });
  const auto row = [](std::array<int, 4> cells) {
    return gray8(4, 1, [=](int, int x, int) { return cells.at(x); });
  };
  const Harness harness(on_path("clblur method=fill roi=mask"), white.caps());
  const auto result_is = [&](const Image& mask, const Image& exact) {
    return is_within(Limit::exact, harness.process(with_mask(white, mask)), exact);
  };
  EXPECT_TRUE(result_is(row({0, 229, 230, 235}), row({255, 26, 0, 0})));
  EXPECT_TRUE(result_is(row({0, 1, 2, 127}), row({255, 0, 0, 0})));
  EXPECT_TRUE(result_is(row({0, 1, 2, 128}), row({255, 254, 253, 127})));
  harness.set("invert", "true");
  EXPECT_TRUE(result_is(row({0, 1, 2, 127}), row({0, 1, 2, 127})));
  EXPECT_TRUE(result_is(row({0, 229, 230, 235}), row({0, 229, 230, 235})));
  expect_path(harness.element());
}

TEST_P(Masks, WhatIsKeptAddsNothingToTheBackground) {
  for (const std::string& caps : kinds_of_picture()) {
    const Image input = Image::noise(caps);
    const Harness harness(on_path("clblur roi=mask invert=true"), caps);
    const Samples kept = coverage_of(input.info, blob().components[0], all_of(input));
    for (const Blurring& how :
         {Blurring{2}, Blurring{12}, Blurring{3, "box"}, Blurring{10, "box"}}) {
      harness.set("sigma", std::to_string(how.sigma));
      harness.set("method", how.method);
      EXPECT_TRUE(is_within(how.sigma == 12 ? Limit::coarse : Limit::filtered,
                            harness.process(with_mask(input, blob())),
                            exact_background(input, kept, how)))
          << caps << ' ' << how.method << ' ' << how.sigma;
    }
    expect_path(harness.element());
  }
}

TEST_P(Masks, AnyNumberOfRegionsStaySharp) {
  for (const char* format : {"NV12", "RGBA"}) {
    const Image input = Image::noise(raw_caps(format, 120, 40));
    std::vector<Area> boxes;
    Samples kept(120, 40);
    for (int i = 0; i < 90; ++i) {
      boxes.push_back({i % 15 * 8, i / 15 * 6, 4, 2});
      std::ranges::transform(kept.values, coverage_of(input.info, boxes.back()).values,
                             kept.values.begin(), std::plus());
    }
    const Harness harness(on_path("clblur roi=face invert=true sigma=2"), input.caps());
    EXPECT_TRUE(is_within(Limit::filtered, harness.process(with_boxes(input, boxes)),
                          exact_background(input, kept, {.sigma = 2})));
    expect_path(harness.element());
  }
}

TEST_P(Masks, AYellowSquareLeavesNoHalo) {
  const Area square{120, 60, 80, 80};
  const Image input(raw_caps("RGB", 320, 200), [&](int c, int x, int y) {
    return (square.holds(x, y) ? std::array{255, 220, 0} : std::array{20, 40, 120}).at(c);
  });
  const Harness harness(on_path("clblur invert=true sigma=20 regions=120,60,80,80"), input.caps());
  EXPECT_TRUE(is_within(Limit::exact, harness.process(input), input));
  expect_path(harness.element());
}

TEST_P(Masks, PolygonsCoverEveryPixelThatTheyTouch) {
  const Image input = Image::noise(raw_caps("NV12", 64, 48));
  const Harness harness(on_path("clblur method=fill regions=none"), input.caps());
  EXPECT_TRUE(is_within(Limit::exact, harness.process(input), input));
  // A star, a sliver, a bow tie, one that leaves the frame, and a loop wound twice.
  for (const Corners& corners : std::vector<Corners>{
           {{32, 1.5}, {50, 46}, {4, 17}, {60.25, 17}, {14, 46}},
           {{2, 3}, {61, 40}, {61, 40.01}},
           {{4, 4}, {40, 30}, {40, 4}, {4, 30}},
           {{-900, 20}, {30, -5}, {2000, 3000}},
           {{8, 8}, {30, 8}, {30, 30}, {8, 30}, {8, 8}, {30, 8}, {30, 30}, {8, 30}}}) {
    std::string typed;
    for (const auto& [x, y] : corners)
      typed += (typed.empty() ? "polygon:" : ",") + std::to_string(x) + ',' + std::to_string(y);
    harness.set("regions", typed);
    EXPECT_TRUE(is_within(Limit::exact, harness.process(input),
                          blended(input, black(input), coverage_of(input.info, corners))))
        << typed;
  }
  expect_path(harness.element());
}

TEST_P(Masks, GrowAndFeatherAsARectangleDoes) {
  const Image white = gray8(100, 80, [](int, int, int) { return 255; });
  const auto beyond = [](int pixel, int centre, double reach) {
    return std::max(0.0, std::abs(pixel + 0.5 - centre) - reach);
  };
  const Image exact(white.caps(), [&](int, int x, int y) {
    return 25.5 * std::hypot(beyond(x, 50, 30), beyond(y, 40, 18));
  });
  const Harness polygon(
      on_path("clblur method=fill feather=10 margin=0.25 regions=polygon:30,28,70,28,70,52,30,52"),
      white.caps());
  EXPECT_TRUE(is_within(Limit::filtered, polygon.process(white), exact));
  // A mask's margin is a share of the area that it stands for.
  const Harness mask(on_path("clblur method=fill feather=10 margin=0.1 roi=mask"), white.caps());
  const Image square = gray8(100, 80, [](int, int x, int y) {
    return Area{30, 30, 40, 20}.holds(x, y) ? 255 : 0;
  });
  EXPECT_TRUE(is_within(Limit::filtered, mask.process(with_mask(white, square)), exact));
  expect_path(mask.element());
}

TEST_P(Masks, AreHeldAndFollowThePictureThroughAScaler) {
  const Image input = Image::noise(raw_caps("GRAY8", 52, 36));
  const Harness scale("clscale video-direction=90r crop-left=12", input.caps(),
                      raw_caps("GRAY8", 36, 40));
  BufferPtr turned = scale.push_and_pull(with_mask(input, blob()));
  const Image upright = Image::from_buffer(turned.get(), scale.output_info());
  const Samples before = coverage_of(input.info, blob().components[0], all_of(input));
  const Samples after =
      gray8(36, 40, [&](int, int x, int y) { return before.at(12 + y, 35 - x); }).components[0];
  const Harness harness(on_path("clblur method=fill roi=mask roi-hold=1"), upright.caps());
  const Image covered = blended(upright, black(upright), after);
  EXPECT_TRUE(is_within(Limit::filtered, harness.process(std::move(turned)), covered));
  EXPECT_TRUE(
      is_within(Limit::filtered, harness.process(scale.push_and_pull(input.to_buffer())), covered));
  EXPECT_TRUE(
      is_within(Limit::exact, harness.process(scale.push_and_pull(input.to_buffer())), upright));
  expect_path_by_name(harness.element());
}

TEST_P(Masks, AreHeldWhenMuchOfThemIsLost) {
  const Image input = Image::noise(raw_caps("GRAY8", 40, 8));
  const Harness harness(on_path("clblur method=fill roi=mask roi-hold=1"), input.caps());
  const auto stripes = [](bool both) {
    return gray8(40, 8, [=](int, int x, int) { return x < 4 || (both && x >= 36) ? 255 : 0; });
  };
  harness.process(with_mask(input, stripes(true)));
  const Image one = pasted(input, black(input), {0, 0, 4, 8});
  EXPECT_TRUE(is_within(Limit::exact, harness.process(with_mask(input, stripes(false))),
                        pasted(one, black(input), {36, 0, 4, 8})));
  EXPECT_TRUE(is_within(Limit::exact, harness.process(with_mask(input, stripes(false))), one));
  expect_path(harness.element());
}

TEST_P(Masks, AMalformedOneCoversTheWholeFrame) {
  const Image input = Image::noise(raw_caps("GRAY8", 32, 24));
  const std::vector<std::function<void(GstBuffer*, GstVideoMeta&)>> faults{
      [](GstBuffer* mask, GstVideoMeta&) { gst_buffer_set_size(mask, 20); },
      [](GstBuffer*, GstVideoMeta& meta) { meta.format = GST_VIDEO_FORMAT_RGB; },
      [](GstBuffer*, GstVideoMeta& meta) { meta.width = meta.height = G_MAXINT; },
      [](GstBuffer*, GstVideoMeta& meta) { meta.height = G_MAXUINT; },
      [](GstBuffer*, GstVideoMeta& meta) { meta.stride[0] = -16; },
      [](GstBuffer*, GstVideoMeta& meta) { meta.offset[0] = G_MAXSIZE; }};
  for (const auto& spoil : faults) {
    BufferPtr mask = at(0, blob().to_buffer());
    spoil(mask.get(), *gst_buffer_add_video_meta(mask.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                                 GST_VIDEO_FORMAT_GRAY8, 13, 9));
    const Merger merger("", input.caps(), "mask_0", blob().caps());
    merger.push_side(std::move(mask));
    merger.push(at(0, input.to_buffer()));
    const Harness harness(on_path("clblur method=fill roi=mask invert=true"), input.caps());
    EXPECT_TRUE(is_within(Limit::exact, harness.process(merger.pull()), black(input)));
    EXPECT_THAT(harness.message(GST_MESSAGE_WARNING), testing::HasSubstr("A mask is"));
    expect_path(harness.element());
  }
}

}  // namespace
}  // namespace clvideo::test

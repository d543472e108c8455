#include <gmock/gmock.h>

#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/mixing.hpp"

namespace clvideo::test {
namespace {

bool has_overlay_meta(const BufferPtr& buffer) {
  return gst_buffer_get_video_overlay_composition_meta(buffer.get()) != nullptr;
}

class Overlaying : public OnEveryPath {};

TEST_P(Overlaying, RectanglesAreScaledFadedAndCutAtTheEdges) {
  const std::vector<Laid> laid{{Image::noise(raw_caps("BGRA", 21, 7), 2), {3, 5, 21, 7}},
                               {Image::noise(raw_caps("BGRA", 70, 9), 3), {-7, 15, 35, 14}, 0.5},
                               {Image::noise(raw_caps("BGRA", 4, 4), 4), {100, 0, 4, 4}}};
  for (const char* format : {"NV12", "I420", "UYVY", "RGBA", "P010_10LE", "v210"}) {
    const Image frame = Image::noise(raw_caps(format, 42, 24));
    const Harness harness(on_path("cloverlaycompositor"), frame.caps());
    std::vector<RectanglePtr> rectangles;
    for (const Laid& each : laid) {
      rectangles.push_back(overlay_of(each.image, each.area));
      gst_video_overlay_rectangle_set_global_alpha(rectangles.back().get(),
                                                   static_cast<float>(each.opacity));
    }
    const BufferPtr result = harness.push_and_pull(with_overlays(
        frame.to_buffer(), {rectangles[0].get(), rectangles[1].get(), rectangles[2].get()}));
    ASSERT_TRUE(result) << harness.message(GST_MESSAGE_ERROR);
    EXPECT_TRUE(is_within(Limit::coarse, Image::from_buffer(result.get(), frame.info),
                          exact_mix(frame, laid)));
    EXPECT_FALSE(has_overlay_meta(result));
    expect_path(harness.element());
  }
}

TEST_P(Overlaying, ARectangleIsUploadedOnceWhileItMovesAndFades) {
  const Image frame = Image::noise(raw_caps("NV12", 32, 16));
  const Harness harness(on_path("cloverlaycompositor"), frame.caps());
  Laid text{Image::noise(raw_caps("BGRA", 9, 5), 2), {0, 3, 9, 5}};
  RectanglePtr rectangle = overlay_of(text.image, text.area);
  const uint64_t built = count_of(harness.element(), "programs-built");
  constexpr int frames = 4;
  for (; text.area.x < frames; ++text.area.x, text.opacity /= 2) {
    rectangle.reset(gst_video_overlay_rectangle_copy(rectangle.get()));
    gst_video_overlay_rectangle_set_render_rectangle(rectangle.get(), text.area.x, 3, 9, 5);
    gst_video_overlay_rectangle_set_global_alpha(rectangle.get(), static_cast<float>(text.opacity));
    EXPECT_TRUE(is_within(Limit::coarse,
                          harness.process(with_overlays(frame.to_buffer(), {rectangle.get()})),
                          exact_mix(frame, {text})));
  }
  expect_path(harness.element());
  EXPECT_THAT(count_of(harness.element(), "uploads"), testing::AnyOf(0, frames + 1));
  EXPECT_EQ(count_of(harness.element(), "programs-built"), built);

  const BufferPtr plain = frame.to_buffer();
  EXPECT_EQ(harness.push_and_pull(BufferPtr(gst_buffer_ref(plain.get()))), plain);
}

TEST_P(Overlaying, ClblurDrawsOneThatIsAttachedBeforeItCovers) {
  const Image frame = Image::noise(raw_caps("NV12", 32, 16));
  const Laid text{Image::noise(raw_caps("BGRA", 20, 6), 2), {2, 4, 20, 6}};
  const Image drawn = exact_mix(frame, {text});
  const Harness harness(on_path("clblur method=fill roi=face"), frame.caps());
  for (const std::vector<Area>& faces : {std::vector<Area>{{8, 2, 8, 12}}, {}}) {
    const BufferPtr result = harness.push_and_pull(
        with_overlays(with_boxes(frame, faces), {overlay_of(text.image, text.area).get()}));
    ASSERT_TRUE(result) << harness.message(GST_MESSAGE_ERROR);
    EXPECT_FALSE(has_overlay_meta(result));
    EXPECT_TRUE(is_within(
        Limit::coarse, Image::from_buffer(result.get(), frame.info),
        faces.empty() ? drawn : pasted(drawn, exact_fill(frame.info, 0xff000000), faces[0])));
  }
  expect_path(harness.element());
}

INSTANTIATE_FOR_EVERY_PATH(Overlaying);

TEST(OverlayCompositor, PremultipliedPixelsAreTakenAsSuch) {
  const Image frame = Image::noise(raw_caps("RGBx", 16, 8));
  const Image straight(raw_caps("BGRA", 8, 4),
                       [](int c, int x, int) { return c == 3 ? 51 : 30 * x; });
  const Image weighted(straight.caps(), [](int c, int x, int) { return c == 3 ? 51 : 6 * x; });
  const Area area{2, 2, 8, 4};
  const RectanglePtr rectangle =
      overlay_of(weighted, area, GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA);
  EXPECT_TRUE(is_within(Limit::filtered,
                        Harness("cloverlaycompositor", frame.caps())
                            .process(with_overlays(frame.to_buffer(), {rectangle.get()})),
                        exact_mix(frame, {{straight, area}})));
}

TEST(OverlayCompositor, TextOnHdrHasItsOwnColoursAt203Nits) {
  const Area area{0, 0, 8, 2};
  const Image text(raw_caps("BGRA", 8, 2),
                   [](int c, int x, int) { return c == 3 || (x >> c & 1) != 0 ? 255 : 90; });
  for (const char* colorimetry : {"colorimetry=bt2100-pq", "colorimetry=bt2100-hlg"}) {
    const Image frame = Image::noise(raw_caps("Y444_16LE", 8, 2, colorimetry));
    const Image result =
        Harness("cloverlaycompositor", frame.caps())
            .process(with_overlays(frame.to_buffer(), {overlay_of(text, area).get()}));
    // With white for its peak, the tone map only undoes the curve and the gamut.
    const Image seen = exact_scale(result, text.info, {.tone = ToneMapping{.peak = 203}});
    EXPECT_TRUE(is_within(Limit::coarse, seen, text)) << colorimetry;
  }
}

// Its suite is one that needs textoverlay.
TEST(Overlays, OnTheDeviceLookAsTextoverlaysOwnDo) {
  const auto pipeline = [](const std::string& drawer) {
    return "videotestsrc num-buffers=2 ! video/x-raw,format=BGRx,width=320,height=180 ! clblur ! "
           "textoverlay text=Subtitle font-desc=40 ! " +
           drawer + " ! clscale name=after ! video/x-raw,format=RGB ! appsink name=out sync=false";
  };
  const Pipeline ours(pipeline("cloverlaycompositor name=drawer"));
  const std::vector<Image> drawn = ours.frames("out");
  const std::vector<Image> stock = Pipeline(pipeline("identity")).frames("out");
  ASSERT_EQ(drawn.size(), 2);
  ASSERT_EQ(stock.size(), 2);
  for (size_t c = 0; c < 3; ++c)
    EXPECT_THAT(drawn[1].components[c].values,
                testing::Pointwise(testing::DoubleNear(2), stock[1].components[c].values));
  const ObjectPtr<GstPad> sink(gst_element_get_static_pad(ours["drawer"], "sink"));
  EXPECT_THAT(
      StringPtr(gst_caps_to_string(CapsPtr(gst_pad_get_current_caps(sink.get())).get())).get(),
      testing::AllOf(testing::HasSubstr("GstVideoOverlayComposition"),
                     testing::HasSubstr("CLMemory")));
}

}  // namespace
}  // namespace clvideo::test

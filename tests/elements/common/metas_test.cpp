#include "support/harness.hpp"

namespace clvideo::test {
namespace {

using Place = std::array<int, 4>;

class Metas : public testing::Test {
 protected:
  static std::string caps(int width, int height) {
    return raw_caps("GRAY8", width, height, "pixel-aspect-ratio=1/1");
  }

  static BufferPtr annotated_frame() {
    BufferPtr buffer(gst_buffer_new_allocate(nullptr, gsize{1920} * 1080, nullptr));
    gst_buffer_memset(buffer.get(), 0, 0, -1);
    GST_BUFFER_PTS(buffer.get()) = 7;
    auto* roi =
        gst_buffer_add_video_region_of_interest_meta(buffer.get(), "face", 960, 0, 300, 300);
    roi->id = 42;
    gst_video_region_of_interest_meta_add_param(
        roi, gst_structure_new("score", "value", G_TYPE_INT, 9, nullptr));
    const BufferPtr pixels(gst_buffer_new_allocate(nullptr, 4, nullptr));
    gst_buffer_add_video_meta(pixels.get(), GST_VIDEO_FRAME_FLAG_NONE,
                              GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 1, 1);
    const MiniObjectPtr<GstVideoOverlayRectangle> subtitle(gst_video_overlay_rectangle_new_raw(
        pixels.get(), 960, 0, 300, 300, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE));
    gst_buffer_add_video_overlay_composition_meta(
        buffer.get(),
        MiniObjectPtr<GstVideoOverlayComposition>(gst_video_overlay_composition_new(subtitle.get()))
            .get());
    gst_buffer_add_video_time_code_meta_full(buffer.get(), 30, 1, nullptr,
                                             GST_VIDEO_TIME_CODE_FLAGS_NONE, 1, 2, 3, 4, 0);
    const std::array<guint8, 2> caption{0x94, 0x2c};
    gst_buffer_add_video_caption_meta(buffer.get(), GST_VIDEO_CAPTION_TYPE_CEA608_RAW,
                                      caption.data(), caption.size());
    return buffer;
  }

  static void expect_annotations_at(const Place& place, const Harness& harness,
                                    int cut_from_roi = 0) {
    const BufferPtr result = harness.push_and_pull(annotated_frame());
    ASSERT_TRUE(result);
    auto* roi = gst_buffer_get_video_region_of_interest_meta_id(result.get(), 42);
    ASSERT_NE(roi, nullptr);
    EXPECT_EQ(
        (Place{int(roi->x) - cut_from_roi, int(roi->y), int(roi->w) + cut_from_roi, int(roi->h)}),
        place);
    EXPECT_NE(gst_video_region_of_interest_meta_get_param(roi, "score"), nullptr);
    const auto* overlays = gst_buffer_get_video_overlay_composition_meta(result.get());
    ASSERT_NE(overlays, nullptr);
    Place drawn{};

    guint width = 0;
    guint height = 0;
    gst_video_overlay_rectangle_get_render_rectangle(
        gst_video_overlay_composition_get_rectangle(overlays->overlay, 0), drawn.data(), &drawn[1],
        &width, &height);
    EXPECT_EQ((Place{drawn[0], drawn[1], int(width), int(height)}), place);
    EXPECT_NE(gst_buffer_get_video_time_code_meta(result.get()), nullptr);
    EXPECT_NE(gst_buffer_get_video_caption_meta(result.get()), nullptr);
    EXPECT_EQ(GST_BUFFER_PTS(result.get()), 7);
  }
};

TEST_F(Metas, FollowThePicture) {
  expect_annotations_at({320, 140, 100, 100}, Harness("clscale", caps(1920, 1080), caps(640, 640)));
  expect_annotations_at({260, 320, 100, 100},
                        Harness("clscale video-direction=90r", caps(1920, 1080), caps(360, 640)));
  expect_annotations_at({-20, 0, 150, 150},
                        Harness("clscale crop-left=1000", caps(1920, 1080), caps(460, 540)), 20);
  expect_annotations_at({960, 0, 300, 300}, Harness("clblur", caps(1920, 1080)));
}

TEST_F(Metas, ThatAreCroppedAwayAreDropped) {
  const BufferPtr result =
      Harness("clscale crop-top=400", caps(1920, 1080)).push_and_pull(annotated_frame());
  EXPECT_EQ(gst_buffer_get_video_region_of_interest_meta_id(result.get(), 42), nullptr);
  EXPECT_EQ(gst_buffer_get_video_overlay_composition_meta(result.get()), nullptr);
}

TEST_F(Metas, APointerMapsBackThroughTheLetterbox) {
  const Harness harness("clscale", caps(1920, 1080), caps(640, 640));
  harness.push_and_pull(annotated_frame());
  gst_harness_push_upstream_event(harness.get(), gst_navigation_event_new_mouse_button_press(
                                                     1, 320, 140, GST_NAVIGATION_MODIFIER_NONE));
  std::array<double, 2> seen{-1, -1};
  while (const MiniObjectPtr<GstEvent> event{gst_harness_try_pull_upstream_event(harness.get())}) {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_NAVIGATION)
      gst_navigation_event_get_coordinates(event.get(), seen.data(), &seen[1]);
  }
  EXPECT_EQ(seen, (std::array{960.0, 0.0}));

  g_auto(GValue) rect = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(harness.element()), "picture-rect", &rect);
  EXPECT_STREQ(StringPtr(gst_value_serialize(&rect)).get(),
               "< (int)0, (int)140, (int)640, (int)360 >");
}

}  // namespace
}  // namespace clvideo::test

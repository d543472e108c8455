// What clblur remembers, and buffers whose picture is not where the caps alone would put it.
#include <gmock/gmock.h>

#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

class State : public OnEveryPath {
 protected:
  testing::AssertionResult covers(const Image& result, const Area& area) const {
    return is_within(Limit::exact, result, pasted(input_, black_, area));
  }

  const Image input_ = Image::noise(raw_caps("GRAY8", 64, 48));
  const Image black_ = exact_fill(input_.info, 0xff000000);
  const Area face_{10, 10, 20, 20};
  const Area everything_{0, 0, 64, 48};
};
INSTANTIATE_FOR_EVERY_PATH(State);

TEST_P(State, AFrameKeepsTheSettingsThatItArrivedWith) {
  const Harness harness(on_path("clblur method=fill"), input_.caps());
  const OnAllocationQuery switcher(harness.element(),
                                   [&](GstQuery*) { harness.set("roi", "face"); });
  gst_harness_push_upstream_event(harness.get(), gst_event_new_reconfigure());
  EXPECT_TRUE(covers(harness.process(with_boxes(input_, {face_})), everything_));
  EXPECT_TRUE(covers(harness.process(with_boxes(input_, {face_})), face_));
  expect_path(harness.element());
}

TEST_P(State, ANewRoiActsOnHeldBoxesAtOnce) {
  const Harness harness(on_path("clblur method=fill roi=face roi-hold=9"), input_.caps());
  EXPECT_TRUE(covers(harness.process(with_boxes(input_, {face_})), face_));
  harness.set("roi", "");
  EXPECT_TRUE(covers(harness.process(input_), everything_));
  harness.set("roi", "face,plate");
  EXPECT_TRUE(covers(harness.process(input_), face_));
  harness.set("invert", "true");
  harness.set("roi", "plate");
  EXPECT_TRUE(covers(harness.process(input_), everything_));
  expect_path(harness.element());
}

TEST_P(State, AFlushDropsHeldBoxes) {
  const Harness harness(on_path("clblur method=fill roi=face roi-hold=9 invert=true"),
                        input_.caps());
  harness.process(with_boxes(input_, {face_}));
  harness.flush();
  EXPECT_TRUE(covers(harness.process(input_), everything_));
  expect_path(harness.element());
}

TEST_P(State, AnEmptyGapPassesAndAgesNothing) {
  const Harness blur(on_path("clblur method=fill roi=face roi-hold=1"), input_.caps());
  const Harness scale(on_path("clscale"), input_.caps(), raw_caps("GRAY8", 32, 24));
  for (const Harness* harness : {&blur, &scale}) {
    harness->process(with_boxes(input_, {face_}));
    const BufferPtr gap(gst_buffer_new());
    GST_BUFFER_FLAG_SET(gap.get(), GST_BUFFER_FLAG_GAP);
    EXPECT_EQ(harness->push_and_pull(BufferPtr(gst_buffer_ref(gap.get()))), gap);
    expect_path(harness->element());
  }
  EXPECT_TRUE(covers(blur.process(input_), face_));
}

TEST_P(State, TooManyBoxesAreCoveredAsStronglyAsTheFrameAsks) {
  const Image stripes(raw_caps("GRAY8", 640, 480),
                      [](int, int x, int) { return x / 16 % 2 * 255; });
  std::vector<Area> boxes(4098, {0, 0, 4, 4});
  boxes.front() = {100, 40, 400, 400};
  const Harness harness(on_path("clblur roi=face region-strength=0.1"), stripes.caps());
  EXPECT_TRUE(is_within(Limit::coarse, harness.process(with_boxes(stripes, boxes)),
                        exact_blur(stripes, {.sigma = 48})));
  expect_path(harness.element());
}

TEST_P(State, AZoneFromFarAwayReachesTheFrame) {
  for (const std::string zone : {"-2e15,0,3e15,40", "-1e308%,0,1.5e308%,40"}) {
    const Harness harness(on_path("clblur method=fill regions=" + zone), input_.caps());
    EXPECT_TRUE(covers(harness.process(input_), {0, 0, 64, 40})) << zone;
    expect_path(harness.element());
  }
}

TEST_P(State, ACropOutsideTheCapsIsCoveredWhereItIsShown) {
  const Image stored = Image::noise(raw_caps("NV12", 128, 96));
  const std::string caps = raw_caps("NV12", 64, 48);
  for (const Area& crop : {Area{64, 48, 62, 46}, {100, 2, 28, 20}, {30, 20, 64, 48}}) {
    const Harness blur(on_path("clblur method=fill regions=0,0,100%,10"), caps);
    gst_harness_add_propose_allocation_meta(blur.get(), GST_VIDEO_META_API_TYPE, nullptr);
    const Harness scale(on_path("clscale"), caps, raw_caps("NV12", crop.width, crop.height));
    const Image result =
        scale.process(blur.push_and_pull(cropped(stored.to_buffer(), stored.info, crop)));
    const Image shown = exact_scale(stored, result.info, {.crop = crop});
    EXPECT_TRUE(is_within(Limit::exact, result,
                          pasted(shown, exact_fill(result.info, 0xff000000), {0, 0, 64, 10})));
    expect_path(blur.element());
  }
}

// Forwarded, its box would show to a consumer that ignores the crop, or that reads an odd one
// exactly.
TEST_P(State, AFrameThatIsCroppedElsewhereIsNeverForwarded) {
  const Image stored = Image::noise(raw_caps("NV12", 128, 96));
  const Harness blur(on_path("clblur method=fill roi=face"), raw_caps("NV12", 64, 48));
  gst_harness_add_propose_allocation_meta(blur.get(), GST_VIDEO_META_API_TYPE, nullptr);
  for (const auto& [box, crop] :
       {std::pair<Area, Area>{{64, 0, 9, 48}, {1, 0, 64, 48}}, {face_, {64, 48, 62, 46}}}) {
    const Image result = blur.process(cropped(with_boxes(stored, {box}), stored.info, crop));
    EXPECT_TRUE(is_within(Limit::exact, result,
                          exact_scale(stored, info_for(raw_caps("NV12", 64, 48)),
                                      {.crop = Area{crop.x / 2 * 2, crop.y, 64, 48}})));
  }
  expect_path(blur.element());
}

TEST_P(State, ACropLargerThanTheCapsIsAnError) {
  const Image stored = Image::noise(raw_caps("GRAY8", 128, 96));
  const Harness blur(on_path("clblur roi=face"), input_.caps());
  EXPECT_FALSE(blur.push_and_pull(cropped(stored.to_buffer(), stored.info, {0, 0, 100, 40})));
  EXPECT_THAT(blur.message(GST_MESSAGE_ERROR),
              testing::HasSubstr("does not fit in the caps' 64x48"));
}

TEST_P(State, SeparateViewsAreForwardedOrRefused) {
  const Harness blur(on_path("clblur sigma=0"),
                     raw_caps("GRAY8", 64, 48, "multiview-mode=separated,views=2"));
  const BufferPtr both(
      gst_buffer_append(input_.to_buffer().release(), input_.to_buffer().release()));
  EXPECT_EQ(blur.push_and_pull(BufferPtr(gst_buffer_ref(both.get()))), both);
  blur.set("sigma", "2");
  EXPECT_FALSE(blur.push_and_pull(BufferPtr(gst_buffer_ref(both.get()))));
  EXPECT_THAT(blur.message(GST_MESSAGE_ERROR), testing::HasSubstr("side by side"));
}

}  // namespace
}  // namespace clvideo::test

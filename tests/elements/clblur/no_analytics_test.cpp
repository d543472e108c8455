// A build that cannot read GstAnalytics metas still must not let their faces through.
#include <gmock/gmock.h>

#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/merger.hpp"

namespace clvideo::test {
namespace {

// Like the library's in name and tags, and it cannot be moved.
BufferPtr with_unreadable_meta(BufferPtr buffer) {
  static const GstMetaInfo* const info = [] {
    std::array<const gchar*, 3> tags{GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR, nullptr};
    return gst_meta_register(
        gst_meta_api_type_register("GstAnalyticsRelationMetaAPI", tags.data()), "TestRelationMeta",
        sizeof(GstMeta), [](GstMeta*, gpointer, GstBuffer*) -> gboolean { return TRUE; }, nullptr,
        nullptr);
  }();
  gst_buffer_add_meta(buffer.get(), info, nullptr);
  return buffer;
}

TEST(NoAnalytics, TheWholeFrameIsCoveredUnlessThereAreRoiMetas) {
  const Image input = Image::noise(raw_caps("GRAY8", 32, 24));
  const Image black = exact_fill(input.info, 0xff000000);
  const Harness harness("clblur method=fill roi=face", input.caps());
  EXPECT_TRUE(is_within(Limit::exact,
                        harness.process(with_unreadable_meta(with_boxes(input, {{2, 2, 4, 4}}))),
                        pasted(input, black, {2, 2, 4, 4})));
  EXPECT_EQ(harness.message(GST_MESSAGE_WARNING), "");
  const Harness flip("clscale video-direction=horiz", input.caps());
  EXPECT_TRUE(is_within(
      Limit::exact, harness.process(flip.push_and_pull(with_unreadable_meta(input.to_buffer()))),
      black));
  EXPECT_THAT(harness.message(GST_MESSAGE_WARNING), testing::HasSubstr("-Danalytics=enabled"));
  EXPECT_TRUE(
      is_within(Limit::exact, harness.process(with_unreadable_meta(input.to_buffer())), black));
}

TEST(NoAnalytics, ABoxThatIsNoSuchDetectionDoesNotCount) {
  const Image input = Image::noise(raw_caps("GRAY8", 32, 24));
  for (const auto& [roi, type, side] :
       {std::tuple("*", "cursor", 0), {"*", "cursor", 8}, {"*", "face", 0}, {"face", "plate", 8}}) {
    BufferPtr frame = with_unreadable_meta(input.to_buffer());
    gst_buffer_add_video_region_of_interest_meta(frame.get(), type, 2, 2, side, side);
    const Harness harness(std::string("clblur method=fill roi=") + roi, input.caps());
    EXPECT_TRUE(is_within(Limit::exact, harness.process(std::move(frame)),
                          exact_fill(input.info, 0xff000000)))
        << type << side;
  }
}

TEST(NoAnalytics, TheWarningComesThroughASideBranchToo) {
  const Image input = Image::noise(raw_caps("GRAY8", 32, 24));
  const Merger merger("", input.caps(), "boxes_0", input.caps());
  merger.push_side(at(0, with_unreadable_meta(input.to_buffer())));
  merger.push(at(0, input.to_buffer()));
  const Harness harness("clblur method=fill roi=face", input.caps());
  EXPECT_TRUE(
      is_within(Limit::exact, harness.process(merger.pull()), exact_fill(input.info, 0xff000000)));
  EXPECT_THAT(harness.message(GST_MESSAGE_WARNING), testing::HasSubstr("-Danalytics=enabled"));
}

}  // namespace
}  // namespace clvideo::test

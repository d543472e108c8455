// A build that cannot read GstAnalytics metas still must not let their faces through.
#include <gmock/gmock.h>

#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/harness.hpp"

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

}  // namespace
}  // namespace clvideo::test

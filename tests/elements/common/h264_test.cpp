// Real decoded video, straight from the decoder's pool.
#include "support/accuracy.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

class H264 : public OnEveryPath {};
INSTANTIATE_FOR_EVERY_PATH(H264);

TEST_P(H264, TheDecoderTakesOurPoolAndEveryFrameIsRight) {
  // At this size the decoder renders in our frames. At some it renders in its own, and copies.
  const std::string clip = "videotestsrc num-buffers=12 pattern=ball ! " +
                           raw_caps("I420", 256, 128) +
                           " ! x264enc bframes=2 threads=1 ! h264parse ! avdec_h264 ! ";
  const std::vector<Image> decoded = Pipeline(clip + "appsink name=out sync=false").frames("out");
  const Pipeline pipeline(clip + on_path("clscale name=scale") +
                          " ! video/x-raw,width=120,height=60 ! " + on_path("clblur sigma=6") +
                          " ! appsink name=out sync=false");
  const std::vector<Image> results = pipeline.frames("out");
  ASSERT_EQ(results.size(), 12);
  for (size_t i = 0; i < results.size(); ++i) {
    EXPECT_TRUE(is_within(Limit::coarse, results[i],
                          exact_blur(exact_scale(decoded.at(i), results[i].info), {.sigma = 6})));
  }
  expect_path(pipeline["scale"]);
  EXPECT_EQ(count_of(pipeline["scale"], "host-copies"), 0);
}

TEST_P(H264, UploadedFramesAreNoLongerTheDecoders) {
  const Pipeline pipeline("videotestsrc num-buffers=12 ! " + raw_caps("I420", 256, 128) +
                          " ! x264enc bframes=2 threads=1 ! avdec_h264 ! " +
                          on_path("clupload name=up") +
                          " ! video/x-raw(memory:CLMemory) ! appsink name=out sync=false");
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  while (const MiniObjectPtr<GstSample> sample = pipeline.pull("out")) {
    GstMemory* memory = gst_buffer_peek_memory(gst_sample_get_buffer(sample.get()), 0);
    EXPECT_FALSE(GST_MEMORY_IS_READONLY(memory));
  }
  EXPECT_EQ(count_of(pipeline["up"], "frames"), 12);
  expect_path(pipeline["up"]);
}

}  // namespace
}  // namespace clvideo::test

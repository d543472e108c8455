#include <gmock/gmock.h>

#include "gst/clvideo/clvideo.hpp"
#include "support/cube.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"
#include "support/tensors.hpp"

namespace clvideo::test {
namespace {

TEST(LibraryTensors, BatchesHoldTheFramesAndOutliveTheirSource) {
  const ScratchFile clip("");
  const std::string frames =
      "videotestsrc num-buffers=5 horizontal-speed=3 ! " + raw_caps("I420", 48, 24) + " ! ";
  ASSERT_EQ(Pipeline(frames + "matroskamux ! filesink location=" + clip.path()).run(), "");
  const std::vector<Image> inputs = Pipeline(frames + "appsink name=out sync=false").frames("out");
  std::vector<gst::clvideo::Batch> batches;
  {
    gst::clvideo::Tensors tensors(clip.path(), {"width=16", "height=8", "batch=3"});
    while (gst::clvideo::Batch batch = tensors.pull()) batches.push_back(std::move(batch));
    EXPECT_TRUE(tensors.has_ended());
  }
  ASSERT_EQ(batches.size(), 2);
  const GstClvideoBatch& last = *batches[1];
  ASSERT_THAT(last.shape, testing::ElementsAre(2, 3, 8, 16));
  EXPECT_NEAR(last.items[1].time, 4.0 * GST_SECOND / 30, GST_MSECOND);
  EXPECT_THAT(last.items[1].to_source, testing::ElementsAre(3, 0, 0, 0, 3, 0));
  const TensorForm form{16, 8};
  const auto* bytes = static_cast<const uint8_t*>(last.data);
  EXPECT_TRUE(form.holds({bytes, bytes + 2 * form.item_bytes()}, 1,
                         exact_scale(inputs.at(4), form.picture())));
}

}  // namespace
}  // namespace clvideo::test

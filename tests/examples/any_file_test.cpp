// That the recipes are right for a phone's clip, a screen capture and an anamorphic one.
#include <filesystem>

#include "examples/files.hpp"
#include "support/harness.hpp"

namespace clvideo::test {
namespace {

class AnyFile : public testing::TestWithParam<AwkwardClip> {
 protected:
  void SetUp() override {
    std::filesystem::current_path(StringPtr(g_dir_make_tmp(nullptr, nullptr)).get());
    GetParam().make();
  }
  void TearDown() override { std::filesystem::remove_all(std::filesystem::current_path()); }

  static void expect_upright(const Image& frame) {
    const auto at = [&](double x, double y) {
      return frame.components[0].at(static_cast<int>(x * frame.info.width),
                                    static_cast<int>(y * frame.info.height));
    };
    for (const double dark : {at(0.4, 0.35), at(0.4, 0.65), at(0.6, 0.65)})
      EXPECT_GT(at(0.6, 0.35), dark + 80);
  }

  static void expect_playable(const std::string& file, double aspect) {
    const std::vector<Image> frames = frames_of(file);
    ASSERT_EQ(frames.size(), 4);
    const GstVideoInfo& info = frames[0].info;
    EXPECT_STREQ(info.finfo->name, "I420");
    EXPECT_EQ(info.colorimetry.transfer, GST_VIDEO_TRANSFER_BT709);
    EXPECT_EQ(info.par_n, info.par_d);
    EXPECT_EQ(info.width % 2 + info.height % 2, 0);
    EXPECT_NEAR(info.width, aspect * info.height, 2);
    expect_upright(frames[0]);
  }
};
INSTANTIATE_TEST_SUITE_P(Clips, AnyFile, testing::ValuesIn(awkward_clips()),
                         [](const auto& clip) { return std::string(clip.param.name); });

TEST_P(AnyFile, BecomesAPlayableVideo) {
  for (const char* heading :
       {"## Pan and zoom", "## Redacting", "## A fixed zone", "## A sharp subject"}) {
    SCOPED_TRACE(heading);
    run_block("docs/recipes.md", heading);
    expect_playable("out.mp4", GetParam().aspect);
  }
  run_block("docs/recipes.md", "## Vertical video");
  expect_playable("out.mp4", 16.0 / 9);
  run_block("docs/recipes.md", "## A bitrate ladder");
  for (const char* rung : {"540.mp4", "360.mp4"}) expect_playable(rung, GetParam().aspect);
}

TEST_P(AnyFile, PassesThroughClregionsAndPolygons) {
  std::filesystem::copy_file(ROOT "/docs/images/mask.png", "mask.png");
  for (const char* heading : {"## Zones from polygons", "## Zones from a PNG mask"}) {
    SCOPED_TRACE(heading);
    run_block("docs/recipes.md", heading);
    expect_playable("out.mp4", GetParam().aspect);
  }
  run_block("docs/recipes.md", "## Your own model");
  for (const char* file : {"boxes.mp4", "mask.mp4"}) expect_playable(file, GetParam().aspect);
}

TEST_P(AnyFile, IsAnonymised) {
  if (!install_face_model()) GTEST_SKIP() << "CLVIDEO_TEST_MODEL is not set.";
  run_block("docs/recipes.md", "## Anonymising");
  expect_playable("out.mp4", GetParam().aspect);
}

TEST_P(AnyFile, BecomesAThumbnail) {
  run_block("docs/recipes.md", "## A JPEG thumbnail");
  const Image thumbnail = frames_of("thumbnail.jpg").at(0);
  EXPECT_NEAR(thumbnail.info.width, GetParam().aspect * 180, 1);
  expect_upright(thumbnail);
}

}  // namespace
}  // namespace clvideo::test

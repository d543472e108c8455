// clredact's own detector. CLVIDEO_TEST_MODEL names the model, without which some are skipped.
#include <gmock/gmock.h>

#include <fstream>

#include "privacy/stage.hpp"

namespace clvideo::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Faces : public testing::Test {
 protected:
  void SetUp() override {
    if (!ObjectPtr<GstElementFactory>(gst_element_factory_find("clyunet")))
      GTEST_SKIP() << "The face detector was not built.";
  }
};

TEST_F(Faces, AModelThatDoesNotLoadFailsTheStartAndSaysWhereToGetOne) {
  const StringPtr folder(g_dir_make_tmp(nullptr, nullptr));
  const std::string damaged = std::string(folder.get()) + "/100% \"new\".onnx";
  std::ofstream(damaged) << "version https://git-lfs.github.com/spec/v1\n";
  for (const std::string& model : {damaged, std::string(folder.get()), damaged + ".absent"}) {
    Stage stage(camera("num-buffers=1") + " ! clredact name=redact ! " + kWatch);
    g_object_set(stage["redact"], "model", model.c_str(), nullptr);
    EXPECT_FALSE(stage.run());
    EXPECT_THAT(stage.messages(),
                AllOf(HasSubstr(model), HasSubstr("libfacedetection.train"),
                      HasSubstr("25a606a145a5"), HasSubstr("clvideo/yunet.onnx")));
    EXPECT_EQ(stage.frames(), "");
  }
  std::remove(damaged.c_str());
  std::remove(folder.get());
}

// The drawn scene's face, at sizes from a speck to most of the picture.
TEST_F(Faces, AreFoundAtEverySizeAndWhenTheFrameLiesOnItsSide) {
  const char* model = g_getenv("CLVIDEO_TEST_MODEL");
  if (model == nullptr) GTEST_SKIP() << "CLVIDEO_TEST_MODEL is not set.";
  const std::vector<std::pair<std::string, std::array<double, 2>>> views{
      {"identity", {0.5, 0.42}},
      {"videocrop left=500 right=500 top=160 bottom=260", {0.5, 0.48}},
      {"videobox left=-5000 right=-5000 top=-2000 bottom=-2000 ! clscale ! video/x-raw,width=1280",
       {0.5, 0.488}},
      {"videoflip video-direction=90l ! taginject tags=image-orientation=rotate-90", {0.42, 0.5}}};
  for (const auto& [view, nose] : views) {
    const Pipeline pipeline(
        "filesrc location=" ROOT
        "/docs/images/scene.png ! pngdec ! videoconvert ! "
        "video/x-raw,format=RGBx ! " +
        view + " ! clredact name=redact method=fill color=0xffff00ff ! appsink name=out");
    g_object_set(pipeline["redact"], "model", model, nullptr);
    const Image result = pipeline.frames("out").at(0);
    const auto is_covered = [&](double x, double y) {
      const auto at = [&](int c) {
        return result.components[c].at(static_cast<int>(x * result.info.width),
                                       static_cast<int>(y * result.info.height));
      };
      return at(0) == 255 && at(1) == 0 && at(2) == 255;
    };
    EXPECT_TRUE(is_covered(nose[0], nose[1])) << view;
    EXPECT_EQ(count_of(pipeline["redact"], "frames-covered-whole"), 0);
  }
}

}  // namespace
}  // namespace clvideo::test

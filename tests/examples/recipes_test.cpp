// Runs the commands of docs/recipes.md. With RECIPE_PICTURES naming a folder, it redraws their
// pictures.
#include <filesystem>

#include "examples/files.hpp"
#include "support/accuracy.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

class Recipes : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    std::filesystem::current_path(StringPtr(g_dir_make_tmp(nullptr, nullptr)).get());
    std::filesystem::copy_file(ROOT "/docs/images/scene.png", "scene.png");
    for (const auto& [crop, file] :
         {std::pair("videocrop", "in.mp4"), {"videocrop left=440 right=440", "vertical.mp4"}}) {
      ASSERT_EQ(
          Pipeline(
              std::string("filesrc location=scene.png ! pngdec ! ") + crop +
              " ! videoconvert ! imagefreeze num-buffers=4 ! video/x-raw,format=I420,framerate=2/1,"
              "pixel-aspect-ratio=1/1,colorimetry=bt709 ! x264enc ! mp4mux ! filesink location=" +
              file)
              .run(),
          "");
    }
  }

  static void TearDownTestSuite() { std::filesystem::remove_all(std::filesystem::current_path()); }

  static void run(const std::string& heading) { run_block("docs/recipes.md", "## " + heading); }

  static Image last_frame(const std::string& file) {
    const std::vector<Image> frames = frames_of(file);
    EXPECT_EQ(frames.size(), 4);
    return frames.at(3);
  }

  // Encoding loses a little everywhere, so this takes the worst mean error of a 16x16 block.
  static void expect_like(const Image& result, const Image& exact) {
    const Samples& luma = exact.components[0];
    Samples blocks((luma.width + 15) / 16, (luma.height + 15) / 16);
    for (int y = 0; y < luma.height; ++y) {
      for (int x = 0; x < luma.width; ++x)
        blocks.at(x / 16, y / 16) += std::abs(result.components[0].at(x, y) - luma.at(x, y)) / 256;
    }
    EXPECT_LT(std::ranges::max(blocks.values), 4);
  }

  static void draw(const std::string& name) {
    const char* folder = g_getenv("RECIPE_PICTURES");
    if (folder == nullptr) return;
    EXPECT_EQ(Pipeline("filesrc location=out.mp4 ! decodebin ! clscale ! "
                       "video/x-raw,format=RGB,width=320,height=180 ! "
                       "pngenc snapshot=true compression-level=9 ! filesink location=" +
                       (folder + ("/" + name)) + ".png")
                  .run(),
              "");
  }
};

TEST_F(Recipes, Ladder) {
  run("A bitrate ladder");
  for (const int height : {540, 360}) {
    const Image rung = last_frame(std::to_string(height) + ".mp4");
    EXPECT_EQ(rung.info.height, height);
    expect_like(rung, exact_scale(last_frame("in.mp4"), rung.info, {.method = "lanczos"}));
  }
}

TEST_F(Recipes, Thumbnail) {
  run("A JPEG thumbnail");
  const Image result = frames_of("thumbnail.jpg").at(0);
  expect_like(result, exact_scale(frames_of("in.mp4").at(0),
                                  info_for(raw_caps("I420", 320, 180, "colorimetry=1:4:7:1"))));
}

TEST_F(Recipes, Letterbox) {
  run("A letterbox for inference");
  const Image result =
      Pipeline(
          "filesrc location=frames.rgb ! rawvideoparse format=rgb width=640 height=640 ! "
          "appsink name=out sync=false")
          .frames("out")
          .at(3);
  EXPECT_TRUE(is_within(Limit::coarse, result,
                        exact_scale(last_frame("in.mp4"), result.info,
                                    {.picture = Area{0, 140, 640, 360}, .border = 0xff727272})));
}

TEST_F(Recipes, PanAndZoom) {
  run("Pan and zoom");
  const Image result = last_frame("out.mp4");
  expect_like(result, exact_scale(last_frame("in.mp4"), result.info, {.zoom = {0.5, 0.5, 0.5}}));
}

TEST_F(Recipes, Redact) {
  run("Redacting a detector's boxes");
  const Image input = last_frame("in.mp4");
  expect_like(last_frame("out.mp4"),
              pasted(pasted(input, exact_blur(input, {.sigma = 36}), {532, 178, 216, 254}),
                     exact_blur(input, {.sigma = 10}), {932, 554, 216, 62}));
  draw("redact");
}

TEST_F(Recipes, Zone) {
  run("A fixed zone on a camera");
  const Image input = last_frame("in.mp4");
  expect_like(last_frame("out.mp4"),
              pasted(input, exact_fill(input.info, 0xff000000), {64, 162, 352, 162}));
  draw("zone");
}

TEST_F(Recipes, Subject) {
  run("A sharp subject on a blurred background");
  const Image input = last_frame("in.mp4");
  const Image result = last_frame("out.mp4");
  const Image feather_left_out =
      pasted(exact_blur(input, {.sigma = 12}), result, {458, 110, 364, 610});
  expect_like(result, pasted(feather_left_out, input, {498, 150, 284, 570}));
  draw("subject");
}

TEST_F(Recipes, Vertical) {
  std::filesystem::rename("in.mp4", "wide.mp4");
  std::filesystem::copy_file("vertical.mp4", "in.mp4");
  run("Vertical video on a blurred 16:9");
  std::filesystem::rename("wide.mp4", "in.mp4");
  const Image input = last_frame("vertical.mp4");
  const Image result = last_frame("out.mp4");
  const Area picture{220, 0, 200, 360};
  expect_like(
      result,
      pasted(exact_blur(exact_scale(input, result.info, {.picture = Area{0, -396, 640, 1152}}),
                        {.sigma = 16}),
             exact_scale(input, result.info, {.picture = picture}), picture));
  draw("vertical");
}

}  // namespace
}  // namespace clvideo::test

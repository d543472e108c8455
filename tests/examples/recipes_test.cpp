// Runs the commands of docs/recipes.md on the drawn scene.
#include <cmath>
#include <filesystem>
#include <fstream>

#include "examples/files.hpp"
#include "examples/pictures.hpp"
#include "support/accuracy.hpp"
#include "support/harness.hpp"
#include "support/mixing.hpp"
#include "support/reference_regions.hpp"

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
};

TEST_F(Recipes, Ladder) {
  run("A bitrate ladder");
  for (const int height : {540, 360}) {
    const Image rung = last_frame(std::to_string(height) + ".mp4");
    EXPECT_EQ(rung.info.height, height);
    expect_like(rung, exact_scale(last_frame("in.mp4"), rung.info, {.method = "lanczos"}));
  }
}

TEST_F(Recipes, Broadcast) {
  const auto cube = [](Rgb in) {
    for (double& each : in) each = std::clamp(each, 0.0, 1.0);
    return Rgb{0.1 + 0.9 * in[0], 0.9 * in[1], 0.7 * in[2]};
  };
  std::ofstream("camera.cube") << "LUT_1D_SIZE 2\n0.1 0 0\n1 0.9 0.7\n";
  std::ofstream("feed.srt") << "1\n00:00:00,000 --> 00:00:01,000\nGood evening\n\n";
  std::filesystem::copy_file("in.mp4", "guest.mp4");
  run_commands(
      "ffmpeg -v error -i in.mp4 -vf scale=1920:1080,setfield=tff -flags +ildct+ilme -colorspace "
      "bt709 -crf 10 feed.mp4\n"
      "ffmpeg -v error -f lavfi -i "
      "'color=white:120x120,format=rgba,geq=255:255:255:200*lt(abs(hypot(X-60\\,Y-60)-45)\\,12)' "
      "-frames:v 1 logo.png");
  run("A broadcast feed");
  const std::vector<Image> frames = frames_of("360.mp4");
  ASSERT_EQ(frames.size(), 8);
  EXPECT_EQ(frames_of("720.mp4").size(), 8);
  const Image scene = last_frame("in.mp4");
  const Image graded = exact_scale(
      scene, info_for(raw_caps("I420", 1920, 1080, "colorimetry=bt709")), {.lut = cube});
  const Image mixed = exact_mix(
      graded, {{frames_of("logo.png").at(0), {40, 40, 120, 120}}, {scene, {1400, 40, 480, 270}}});
  expect_like(frames.back(), exact_scale(mixed, frames.back().info));
  const auto whites_at_the_bottom = [](const Image& frame) {
    const std::vector<double>& luma = frame.components[0].values;
    return std::count_if(luma.end() - ptrdiff_t{60} * 640, luma.end(),
                         [](double code) { return code > 220; });
  };
  EXPECT_GT(whites_at_the_bottom(frames.front()), whites_at_the_bottom(frames.back()) + 100);
  draw("broadcast", "360.mp4");
}

TEST_F(Recipes, Wall) {
  for (int i = 0; i < 4; ++i)
    std::filesystem::copy_file(i == 1 ? "vertical.mp4" : "in.mp4",
                               "camera" + std::to_string(i) + ".mp4");
  run("A camera wall");
  const Image scene = last_frame("in.mp4");
  const Image result = last_frame("out.mp4");
  expect_like(result, exact_mix(exact_fill(result.info, 0xff000000),
                                {{scene, {0, 0, 640, 360}},
                                 {last_frame("vertical.mp4"), {860, 0, 200, 360}},
                                 {scene, {0, 360, 640, 360}},
                                 {scene, {640, 360, 640, 360}}}));
  draw("wall");
}

TEST_F(Recipes, Thumbnail) {
  run("A JPEG thumbnail");
  EXPECT_EQ(frames_of("thumbnail.jpg").size(), 1);
  const Image result = frames_of("thumbnail.jpg").at(0);
  expect_like(result, exact_scale(frames_of("in.mp4").at(0),
                                  info_for(raw_caps("I420", 320, 180, "colorimetry=1:4:7:1"))));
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
              pasted(pasted(input, exact_blur(input, {.sigma = 54}), {532, 178, 216, 254}),
                     exact_blur(input, {.sigma = 15}), {932, 554, 216, 62}));
  draw("redact");
}

TEST_F(Recipes, Zone) {
  run("A fixed zone on a camera");
  const Image input = last_frame("in.mp4");
  expect_like(last_frame("out.mp4"),
              pasted(input, exact_fill(input.info, 0xff000000), {64, 162, 352, 162}));
  draw("zone");
}

TEST_F(Recipes, Polygons) {
  run("Zones from polygons");
  Image exact = last_frame("in.mp4");
  for (Corners zone : {Corners{{2, 16}, {36, 16}, {36, 73}, {26, 73}, {26, 45}, {2, 45}},
                       Corners{{71, 55}, {92, 55}, {100, 75}, {100, 95}, {62, 95}}}) {
    for (auto& corner : zone) corner = {corner[0] * 12.8, corner[1] * 7.2};
    exact = blended(exact, exact_fill(exact.info, 0xff000000), coverage_of(exact.info, zone));
  }
  expect_like(last_frame("out.mp4"), exact);
  draw("polygons");
}

TEST_F(Recipes, PngMask) {
  std::filesystem::copy_file(ROOT "/docs/images/mask.png", "mask.png");
  run("Zones from a PNG mask");
  const Image input = last_frame("in.mp4");
  const Samples mask = frames_of("mask.png").at(0).components[0];
  const Image exact = blended(input, exact_fill(input.info, 0xff000000),
                              coverage_of(input.info, mask, {0, 0, 1280, 720}));
  // The last frame comes long after the mask's stream has ended.
  expect_like(frames_of("out.mp4").at(0), exact);
  expect_like(last_frame("out.mp4"), exact);
  draw("masked");
  std::filesystem::remove("mask.png");
}

TEST_F(Recipes, APngMaskOfSixteenBits) {
  // pngenc cannot write such a file. This one has two pixels of RGB, a white and a black one.
  run_commands(PYTHON R"( -c 'import struct, sys, zlib
def chunk(data): return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))
sys.stdout.buffer.write(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + struct.pack(">IIBBBBB", 2, 1, 16, 2, 0, 0, 0))
    + chunk(b"IDAT" + zlib.compress(bytes([0] + [255] * 6 + [0] * 6))) + chunk(b"IEND"))' >mask.png)");
  run("Zones from a PNG mask");
  std::filesystem::remove("mask.png");
  const Image input = last_frame("in.mp4");
  Samples mask(2, 1);
  mask.at(0, 0) = 255;
  expect_like(last_frame("out.mp4"), blended(input, exact_fill(input.info, 0xff000000),
                                             coverage_of(input.info, mask, {0, 0, 1280, 720})));
}

TEST_F(Recipes, ThoseThatHideSomethingDropTheFilesTags) {
  std::filesystem::rename("in.mp4", "untagged.mp4");
  const Pipeline tagger(
      "videotestsrc num-buffers=4 ! x264enc ! mp4mux name=mux ! filesink location=in.mp4 "
      "audiotestsrc num-buffers=8 ! avenc_aac ! mux.");
  const MiniObjectPtr<GstSample> cover(
      gst_sample_new(BufferPtr(gst_buffer_new_memdup("\xff\xd8\xff\xe0SECRET cover", 16)).get(),
                     CapsPtr(gst_caps_from_string("image/jpeg")).get(), nullptr, nullptr));
  gst_tag_setter_add_tags(GST_TAG_SETTER(tagger["mux"]), GST_TAG_MERGE_REPLACE, GST_TAG_TITLE,
                          "SECRET title", GST_TAG_GEO_LOCATION_NAME, "SECRET place",
                          GST_TAG_GEO_LOCATION_LATITUDE, 52.5, GST_TAG_GEO_LOCATION_LONGITUDE, 13.4,
                          GST_TAG_IMAGE, cover.get(), nullptr);
  ASSERT_EQ(tagger.run(), "");
  run_commands("grep -aq 'SECRET cover' in.mp4; grep -aq 'SECRET title' in.mp4");
  for (const char* heading :
       {"A fixed zone", "Zones from polygons", "Redacting", "A sharp subject"}) {
    run(heading);
    run_commands("test $(grep -acE 'SECRET|loci|52\\.5' out.mp4) = 0");
  }
  std::filesystem::rename("untagged.mp4", "in.mp4");
}

TEST_F(Recipes, Subject) {
  run("A sharp subject on a blurred background");
  const Image input = last_frame("in.mp4");
  Samples kept(input.info.width, input.info.height);
  for (int y = 0; y < kept.height; ++y) {
    for (int x = 0; x < kept.width; ++x) {
      const double distance =
          std::hypot(std::max({0.0, 498.5 - x, x - 780.5}), std::max(0.0, 150.5 - y));
      kept.at(x, y) = std::max(0.0, 1 - distance / 40);
    }
  }
  expect_like(last_frame("out.mp4"), exact_background(input, kept, {.sigma = 12}));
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

// Counts the frames of a film on which the anonymising recipe leaves a face clear.
#include <filesystem>
#include <regex>

#include "examples/files.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

constexpr const char* kFilm = "/usr/share/doc/opencv-doc/examples/data/Megamind.avi";
// Its 270th has the time of the 269th, and an MP4 ends before it.
constexpr int kFilmFrames = 269;

// A box round the eyes, nose and mouth, through one shot. Model-labelled, by eye.
struct Face {
  int width;
  int height;
  std::vector<std::array<int, 3>> path;  // a frame's number, and the box's centre in it

  std::optional<Area> in(int frame) const {
    for (size_t i = 1; i < path.size(); ++i) {
      const auto [first, x0, y0] = path[i - 1];
      const auto [last, x1, y1] = path[i];
      if (frame < first || frame > last) continue;
      return Area{x0 + (x1 - x0) * (frame - first) / (last - first) - width / 2,
                  y0 + (y1 - y0) * (frame - first) / (last - first) - height / 2, width, height};
    }
    return std::nullopt;
  }
};

std::vector<Face> labelled_faces() {
  // clang-format off
  return {
      {90, 90, {{1, 280, 258}, {5, 303, 265}, {9, 330, 278}, {14, 348, 292}, {18, 352, 296},
                {27, 327, 278}, {36, 293, 259}, {45, 312, 265}, {54, 315, 290}, {63, 308, 315},
                {68, 322, 324}, {72, 339, 318}, {81, 361, 262}, {90, 324, 244}, {97, 298, 245}}},
      {44, 44, {{1, 460, 222}, {9, 460, 222}, {18, 475, 219}, {45, 491, 207}, {81, 506, 207},
                {97, 506, 207}}},
      {90, 100, {{98, 469, 216}, {108, 469, 228}, {117, 463, 271}, {126, 478, 265},
                 {135, 481, 259}, {144, 497, 281}, {153, 484, 287}}},
      {105, 100, {{154, 292, 238}, {162, 284, 241}, {171, 284, 247}, {180, 318, 253},
                  {189, 355, 256}, {199, 367, 256}}},
      {190, 160, {{200, 398, 259}, {216, 392, 262}, {225, 389, 262}, {234, 386, 287},
                  {243, 376, 247}, {252, 410, 225}, {261, 404, 256}, {269, 410, 258}}}};
  // clang-format on
}

class Footage : public testing::Test {
 protected:
  struct Count {
    int frames = 0;
    int clear = 0;     // frames with a face of which under 90% is covered
    double share = 0;  // of all pixels, that are covered
  };

  void SetUp() override {
    std::filesystem::current_path(StringPtr(g_dir_make_tmp(nullptr, nullptr)).get());
    ASSERT_TRUE(std::filesystem::exists(kFilm)) << "Install opencv-doc, with its /usr/share/doc.";
    std::filesystem::copy_file(kFilm, "in.mp4");
    if (!install_face_model()) GTEST_SKIP() << "CLVIDEO_TEST_MODEL is not set.";
  }
  void TearDown() override { std::filesystem::remove_all(std::filesystem::current_path()); }

  // Covers with magenta, which the film lacks, so that what is covered can be read from the result.
  static Count count() {
    std::string recipe = block_of("docs/recipes.md", "## Anonymising");
    for (const auto& [from, to] :
         {std::pair("clredact", "clredact method=fill color=0xffff00ff detect-every=6"),
          {"x264enc", "x264enc speed-preset=ultrafast"}}) {
      EXPECT_TRUE(std::regex_search(recipe, std::regex(from))) << from;
      recipe = std::regex_replace(recipe, std::regex(from), to);
    }
    run_commands(recipe);

    const Pipeline result(
        "filesrc location=out.mp4 ! decodebin ! video/x-raw ! "
        "appsink name=out sync=false max-buffers=2");
    gst_element_set_state(result.get(), GST_STATE_PLAYING);
    const std::vector<Face> faces = labelled_faces();
    Count count;
    for (; count.frames < kFilmFrames; ++count.frames) {
      const MiniObjectPtr<GstSample> sample = result.pull("out");
      if (!sample || info_for(gst_sample_get_caps(sample.get())).width != 720) break;
      const bool is_clear = std::ranges::any_of(faces, [&](const Face& face) {
        const std::optional<Area> box = face.in(count.frames);
        return box && magenta_in(sample.get(), *box) < 0.9;
      });
      count.clear += is_clear ? 1 : 0;
      count.share += magenta_in(sample.get(), {0, 0, 720, 528}) / kFilmFrames;
    }
    EXPECT_EQ(count.frames, kFilmFrames);
    return count;
  }

  static double magenta_in(GstSample* sample, const Area& area) {
    const GstVideoInfo info = info_for(gst_sample_get_caps(sample));
    GstVideoFrame frame;
    if (gst_video_frame_map(&frame, &info, gst_sample_get_buffer(sample), GST_MAP_READ) == FALSE)
      return 0;
    const auto* blue = static_cast<const uint8_t*>(frame.data[1]);
    int found = 0;
    int all = 0;
    for (int y = area.y / 2; y < (area.y + area.height) / 2; ++y) {
      for (int x = area.x / 2; x < (area.x + area.width) / 2; ++x, ++all)
        found += blue[y * frame.info.stride[1] + x] > 190 ? 1 : 0;
    }
    gst_video_frame_unmap(&frame);
    return 1.0 * found / all;
  }

  static void expect_anonymised() {
    const Count result = count();
    EXPECT_EQ(result.clear, 0);
    EXPECT_LT(result.share, 0.5);
  }
};

TEST_F(Footage, LeavesNoFaceClear) {
  expect_anonymised();
}

TEST_F(Footage, LeavesNoFaceClearInARotatedFile) {
  ASSERT_EQ(Pipeline(std::string("filesrc location=") + kFilm +
                     " ! decodebin ! videoflip video-direction=90l ! "
                     "x264enc speed-preset=ultrafast ! mp4mux ! filesink location=in.mp4")
                .run(),
            "");
  tag_quarter_turn("in.mp4");
  expect_anonymised();
}

}  // namespace
}  // namespace clvideo::test

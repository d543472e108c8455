// That the recipes with a detector blur what it finds: in the right place, on the right frame.
#include <cmath>
#include <filesystem>
#include <utility>

#include "examples/files.hpp"
#include "examples/pictures.hpp"
#include "support/harness.hpp"
#include "support/reference_regions.hpp"

namespace clvideo::test {
namespace {

class Detectors : public testing::Test {
 protected:
  static constexpr Area kFrame{0, 0, 640, 360};

  void SetUp() override {
    std::filesystem::current_path(StringPtr(g_dir_make_tmp(nullptr, nullptr)).get());
    std::filesystem::copy_file(ROOT "/docs/images/scene.png", "scene.png");
  }
  void TearDown() override { std::filesystem::remove_all(std::filesystem::current_path()); }

  struct Shot {
    int shift = 0;  // of the scene, to the left
    GstClockTime duration = GST_SECOND / 25;
    bool is_blank = false;
  };

  // Makes in.mp4, in which the scene lies on its side. Returns its upright frames.
  static std::vector<Image> film(const std::vector<Shot>& shots) {
    const Image scene =
        Pipeline("filesrc location=scene.png ! pngdec ! videoconvertscale ! " +
                 std::string("video/x-raw,format=I420,width=640,height=360,colorimetry=bt709,"
                             "pixel-aspect-ratio=1/1 ! appsink name=out"))
            .frames("out")
            .at(0);
    const Pipeline camera("appsrc name=in format=time caps=\"" + scene.caps() +
                          ",framerate=25/1\" ! videoflip video-direction=90l ! "
                          "x264enc ! mp4mux ! filesink location=in.mp4");
    gst_element_set_state(camera.get(), GST_STATE_PLAYING);
    GstFlowReturn flow = GST_FLOW_OK;
    GstClockTime time = 0;
    for (const Shot& shot : shots) {
      const BufferPtr frame = Image(scene.caps(), [&](int c, int x, int y) {
                                const Samples& all = scene.components[c];
                                const int shift = shot.shift / (c > 0 ? 2 : 1);
                                return shot.is_blank ? 128 : all.at((x + shift) % all.width, y);
                              }).to_buffer();
      GST_BUFFER_DURATION(frame.get()) = shot.duration;
      GST_BUFFER_PTS(frame.get()) = std::exchange(time, time + shot.duration);
      g_signal_emit_by_name(camera["in"], "push-buffer", frame.get(), &flow);
    }
    g_signal_emit_by_name(camera["in"], "end-of-stream", &flow);
    EXPECT_EQ(camera.run(), "");
    tag_quarter_turn("in.mp4");
    return Pipeline(
               "filesrc location=in.mp4 ! decodebin ! videoflip video-direction=90r ! "
               "appsink name=out sync=false")
        .frames("out");
  }

  // What a detector is shown, to the last code: its answer can turn on one.
  static std::string shown_at(int width, int height) {
    return "filesrc location=in.mp4 ! decodebin ! clscale video-direction=90r ! "
           "video/x-raw,format=I420,colorimetry=bt709 ! clscale ! "
           "video/x-raw,format=RGB,pixel-aspect-ratio=1/1,width=" +
           std::to_string(width) + ",height=" + std::to_string(height) + " ! ";
  }

  // The stand-in model's mask.
  static Samples skin_in(const Image& seen) {
    const auto is_skin = [&](int x, int y) {
      const auto off = [&](int c, int code) {
        return std::abs(seen.components[c].at(x, y) - code);
      };
      return std::max({off(0, 240), off(1, 192), off(2, 154)}) < 12;
    };
    Samples mask(seen.info.width, seen.info.height);
    for (int y = 1; y < mask.height; ++y) {
      std::vector<int> skin;
      for (int x = 1; x < mask.width; ++x) {
        if (is_skin(x, y) && is_skin(x - 1, y) && is_skin(x, y - 1)) skin.push_back(x);
      }
      if (!skin.empty()) std::fill(&mask.at(skin.front(), y), &mask.at(skin.back(), y) + 1, 255);
    }
    return mask;
  }

  static Area box_round(const Samples& mask) {
    std::vector<int> columns;
    std::vector<int> rows;
    for (int y = 0; y < mask.height; ++y) {
      for (int x = 0; x < mask.width; ++x) {
        if (mask.at(x, y) == 0) continue;
        columns.push_back(x);
        rows.push_back(y);
      }
    }
    const int top = rows.at(0);
    const auto [left, right] = std::ranges::minmax(columns);
    return {left, top, right + 1 - left, rows.back() + 1 - top};
  }

  // The box was found in a copy of the picture with `columns` and `rows`.
  static Image with_box_blurred(const Image& input, const Area& box, double columns, double rows,
                                double margin) {
    const auto span = [](double begin, double size, double scale) {
      const int first = static_cast<int>(std::floor(begin * scale + 1e-6));
      return std::pair(first, static_cast<int>(std::ceil((begin + size) * scale - 1e-6)) - first);
    };
    const auto [x, width] = span(box.x, box.width, kFrame.width / columns);
    const auto [y, height] = span(box.y, box.height, kFrame.height / rows);
    // A box takes whole chroma samples.
    const auto [left, wide] = span(x - margin * width, (1 + 2 * margin) * width, 0.5);
    const auto [top, high] = span(y - margin * height, (1 + 2 * margin) * height, 0.5);
    return blended(input, exact_blur(input, {.sigma = 0.3 * std::min(width, height)}),
                   coverage_of(input.info, Area{2 * left, 2 * top, 2 * wide, 2 * high}));
  }

  static Image with_face_blurred(const std::vector<Image>& inputs, size_t frame) {
    const Pipeline detector(shown_at(480, 270) +
                            "facedetect display=false ! appsink name=out sync=false");
    gst_element_set_state(detector.get(), GST_STATE_PLAYING);
    for (size_t i = 0; i < frame; ++i) detector.pull("out");
    const MiniObjectPtr<GstSample> seen = detector.pull("out");
    const GstVideoRegionOfInterestMeta* meta =
        gst_buffer_get_video_region_of_interest_meta_id(gst_sample_get_buffer(seen.get()), 0);
    if (meta == nullptr) throw std::runtime_error("facedetect misses the drawn face");
    const Area face{static_cast<int>(meta->x), static_cast<int>(meta->y), static_cast<int>(meta->w),
                    static_cast<int>(meta->h)};
    EXPECT_TRUE(face.holds(240, 115)) << "The nose";
    return with_box_blurred(inputs.at(frame), face, 480, 270, 0.2);
  }
};

// With the face detector of OpenCV's own plugin, in a branch of its own.
constexpr const char* kSideBranch =
    "gst-launch-1.0 filesrc location=in.mp4 ! decodebin ! clscale video-direction=auto ! tee "
    "name=t "
    "t. ! queue ! videorate ! video/x-raw,framerate=8/1 ! "
    "clscale ! video/x-raw,format=RGB,width=480,height=270 ! facedetect display=false ! r.boxes_0 "
    "t. ! queue ! clregions name=r lead=500000000 ! clblur roi=face margin=0.2 roi-hold=12 ! "
    "x264enc ! mp4mux ! filesink location=out.mp4";

TEST_F(Detectors, Facedetect) {
  const Image exact = with_face_blurred(film({{}, {}, {}}), 0);
  for (const char* command :
       {kSideBranch,
        "gst-launch-1.0 filesrc location=in.mp4 ! decodebin ! clscale video-direction=auto ! "
        "clredact detector='facedetect display=false' detect-size=480 margin=0.2 ! "
        "x264enc ! mp4mux ! filesink location=out.mp4"}) {
    run_commands(command);
    const std::vector<Image> results = frames_of("out.mp4");
    ASSERT_EQ(results.size(), 3);
    for (const Image& result : results) expect_like(result, exact);
  }
}

TEST_F(Detectors, YuNet) {
  if (!install_face_model()) GTEST_SKIP() << "CLVIDEO_TEST_MODEL is not set.";
  const Image input = film({{}, {}, {}}).at(0);
  const Pipeline detector(shown_at(1280, 720) +
                          "clyunet model=clvideo/yunet.onnx ! appsink name=out sync=false");
  gst_element_set_state(detector.get(), GST_STATE_PLAYING);
  const MiniObjectPtr<GstSample> seen = detector.pull("out");
  const GstVideoRegionOfInterestMeta* meta =
      gst_buffer_get_video_region_of_interest_meta(gst_sample_get_buffer(seen.get()));
  ASSERT_NE(meta, nullptr);
  const Area face{static_cast<int>(meta->x), static_cast<int>(meta->y), static_cast<int>(meta->w),
                  static_cast<int>(meta->h)};
  EXPECT_TRUE(face.holds(640, 307)) << "The nose";
  run_block("docs/recipes.md", "## Anonymising");
  expect_like(frames_of("out.mp4").at(0), with_box_blurred(input, face, 1280, 720, 0.25));
  draw("anonymise");
}

// A screen capture does this. A side branch that only drops frames never sees the face.
TEST_F(Detectors, FacedetectSeesAFrameThatStaysAfterABurst) {
  // After B-frames, mp4mux would cut off a pause among the last few frames.
  std::vector<Shot> shots(10, {.is_blank = true});
  shots[2] = {.duration = 5 * GST_SECOND};
  const Image exact = with_face_blurred(film(shots), 2);
  run_commands(kSideBranch);
  expect_like(frames_of("out.mp4").at(2), exact);
}

TEST_F(Detectors, BoxesAndMasksFromPython) {
  const std::vector<Image> inputs = film({{32}, {32}, {32}});
  run_block("docs/recipes.md", "## Your own model");
  const std::vector<Image> seen =
      Pipeline(shown_at(320, 180) + "appsink name=out sync=false").frames("out");
  const std::vector<Image> boxed = frames_of("boxes.mp4");
  const std::vector<Image> masked = frames_of("mask.mp4");
  for (size_t i = 0; i < 3; ++i) {
    SCOPED_TRACE(i);
    const Image& input = inputs.at(i);
    const Samples skin = skin_in(seen.at(i));
    expect_like(boxed.at(i), with_box_blurred(input, box_round(skin), 320, 180, 0.1));
    expect_like(masked.at(i), blended(input, exact_blur(input, {.sigma = 0.04 * kFrame.height}),
                                      coverage_of(input.info, skin, kFrame)));
  }
  draw("model-boxes", "boxes.mp4");
  draw("model-mask", "mask.mp4");
}

TEST_F(Detectors, NoProgramWritesOverItsInput) {
  film({{}});
  run_commands(
      "cp in.mp4 kept.mp4; ln in.mp4 link.mp4\n"
      "blur_by_model.py boxes in.mp4 link.mp4 2>&1 | grep 'is the input'\n"
      "redact in.mp4 ./in.mp4 2>&1 | grep 'is the input'\n"
      "cmp in.mp4 kept.mp4");
}

TEST_F(Detectors, APythonExceptionCoversTheFrame) {
  film({{}});
  run_commands("cp " ROOT
               "/docs/examples/*.py .; sed -i 's/^    return True/    return 1 \\/ 0/' "
               "blur_by_model.py\n" PYTHON
               " -B blur_by_model.py boxes in.mp4 out.mp4 2>&1 | grep 'covered whole' >found.txt");
  const Image input = frames_of("out.mp4").at(0);
  const auto [darkest, lightest] = std::ranges::minmax(input.components[0].values);
  EXPECT_LT(lightest - darkest, 100);
}

TEST_F(Detectors, PythonRefusesAFileWithNoPicture) {
  ASSERT_EQ(
      Pipeline("audiotestsrc num-buffers=8 ! avenc_aac ! mp4mux ! filesink location=in.mp4").run(),
      "");
  run_commands("blur_by_model.py mask in.mp4 out.mp4 2>&1 | grep 'in.mp4 has no picture'");
}

}  // namespace
}  // namespace clvideo::test

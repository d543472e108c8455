#include "examples/files.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "support/harness.hpp"

namespace clvideo::test {
namespace {

std::string contents_of(const std::string& file) {
  std::ostringstream contents;
  contents << std::ifstream(file).rdbuf();
  return contents.str();
}

void encode(const Image& frame, const std::string& encoder, const std::string& more = "") {
  const Pipeline pipeline("appsrc name=in format=time caps=\"" + frame.caps() +
                          "\" ! imagefreeze num-buffers=4 ! video/x-raw,framerate=2/1 ! " +
                          encoder + " name=mux ! filesink location=in.mp4 " + more);
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  GstFlowReturn flow = GST_FLOW_OK;
  g_signal_emit_by_name(pipeline["in"], "push-buffer", frame.to_buffer().get(), &flow);
  ASSERT_EQ(pipeline.run(), "");
}

void make_phone_clip() {
  encode(
      Image(raw_caps("I420_10LE", 320, 180, "colorimetry=bt2100-hlg,pixel-aspect-ratio=1/1"),
            [](int c, int x, int y) { return c > 0               ? 512
                                             : x < 160 && y < 90 ? 800
                                                                 : 200; }),
      "x264enc ! mp4mux",
      "audiotestsrc num-buffers=80 ! avenc_aac ! queue max-size-time=0 max-size-buffers=0 ! mux.");
  tag_quarter_turn("in.mp4");
}

void make_screen_capture() {
  encode(Image(raw_caps("RGB", 321, 203),
               [](int, int x, int y) { return x >= 160 && y < 101 ? 230 : 32; }),
         "pngenc ! qtmux");
}

void make_anamorphic_clip() {
  encode(Image(raw_caps("I420", 180, 144, "pixel-aspect-ratio=64/45"),
               [](int c, int x, int y) { return c > 0               ? 128
                                                : x >= 90 && y < 72 ? 220
                                                                    : 40; }),
         "x264enc ! mp4mux");
}

}  // namespace

void run_block(const std::string& page, const std::string& heading) {
  run_commands(block_of(page, heading));
}

std::string block_of(const std::string& page, const std::string& heading) {
  const std::string text = contents_of(ROOT "/" + page);
  if (text.find(heading) == std::string::npos) throw std::runtime_error("No " + heading);
  const size_t begin = text.find("```sh", text.find(heading)) + 5;
  return text.substr(begin, text.find("```", begin) - begin);
}

void run_commands(const std::string& commands) {
  std::ofstream script("block.sh");
  script << "set -e; PATH=\"" PROGRAMS ":$PATH\"; export XDG_DATA_HOME=$PWD\n";
  // The first Python on the PATH need not be the one with PyGObject.
  script << "blur_by_model.py() { " PYTHON " -B " ROOT
            "/docs/examples/blur_by_model.py \"$@\"; }\n";
  script << commands << std::flush;
  // NOLINTNEXTLINE(bugprone-command-processor): the recipes are shell commands
  ASSERT_EQ(std::system("timeout 100 bash block.sh >printed.txt"), 0) << commands;
}

bool install_face_model() {
  const char* model = g_getenv("CLVIDEO_TEST_MODEL");
  if (model == nullptr) return false;
  std::filesystem::create_directory("clvideo");
  return std::filesystem::copy_file(model, "clvideo/yunet.onnx");
}

void tag_quarter_turn(const std::string& file) {
  // Not every mp4mux can write a rotation, so this puts a quarter turn in the video track's matrix.
  std::string bytes = contents_of(file);
  const size_t matrix = bytes.rfind("tkhd", bytes.find("vide", bytes.rfind("moov"))) + 44;
  bytes.replace(matrix, 20, std::string("\0\0\0\0\0\1\0\0\0\0\0\0\xff\xff\0\0\0\0\0\0", 20));
  std::ofstream(file) << bytes;
}

std::vector<Image> frames_of(const std::string& file) {
  return Pipeline("filesrc location=" + file +
                  " ! decodebin ! video/x-raw ! appsink name=out sync=false")
      .frames("out");
}

std::vector<AwkwardClip> awkward_clips() {
  return {{"phone", make_phone_clip, 9.0 / 16},
          {"screen", make_screen_capture, 321.0 / 203},
          {"anamorphic", make_anamorphic_clip, 16.0 / 9}};
}

}  // namespace clvideo::test

// NVIDIA's own elements on either side of ours. These need a GPU.
#include <fstream>

#include "cuda/cuda_peer.hpp"
#include "soak/footprint.hpp"
#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/clips.hpp"
#include "support/mixing.hpp"
#include "support/reference_fields.hpp"

namespace clvideo::test {
namespace {

constexpr const char* kChain =
    " ! clscale name=scale ! video/x-raw(memory:CUDAMemory),width=320,height=180"
    " ! clblur name=blur sigma=6 ! video/x-raw(memory:CUDAMemory)";

std::string decoded(const std::string& file, const std::string& options = "") {
  return "filesrc location=" + file + " ! h264parse ! nvh264dec " + options;
}

std::vector<Image> frames_of(const std::string& description) {
  return Pipeline(description + " ! video/x-raw ! appsink name=out sync=false").frames("out");
}

void expect_chain_results(const std::vector<Image>& results, const std::vector<Image>& inputs) {
  ASSERT_EQ(results.size(), inputs.size());
  for (size_t i = 0; i < results.size(); ++i) {
    ASSERT_TRUE(is_within(Limit::coarse, results[i],
                          exact_blur(exact_scale(inputs[i], results[i].info), {.sigma = 6})))
        << "frame " << i;
  }
}

void expect_no_host(const Pipeline& pipeline, uint64_t frames) {
  for (const char* element : {"scale", "blur"}) {
    EXPECT_EQ(count_of(pipeline[element], "imports"), frames) << element;
    EXPECT_EQ(count_of(pipeline[element], "exports"), frames) << element;
    for (const char* field : {"uploads", "downloads", "host-copies"})
      EXPECT_EQ(count_of(pipeline[element], field), 0) << element << " " << field;
  }
}

TEST(Nvidia, DecodedFramesAreRightFromAPoolAndFromTheDecodersSurfaces) {
  const std::vector<Image> inputs = frames_of(decoded(h264_clip(360)));
  ASSERT_EQ(inputs.size(), kClipFrames);
  for (const char* options : {"", "num-output-surfaces=4", "! tee"}) {
    SCOPED_TRACE(options);
    const Pipeline pipeline(decoded(h264_clip(360), options) + kChain +
                            " ! cudadownload ! video/x-raw ! appsink name=out sync=false");
    expect_chain_results(pipeline.frames("out"), inputs);
    expect_no_host(pipeline, kClipFrames);
  }
}

TEST(Nvidia, ATeeFeedsOurElementsAndCudasOwn) {
  const std::vector<Image> inputs = frames_of(decoded(h264_clip(360)));
  const Pipeline pipeline(
      decoded(h264_clip(360)) + " ! tee name=t ! queue" + kChain +
      " ! tee name=u ! queue ! cudadownload ! video/x-raw ! appsink name=out sync=false"
      " u. ! queue ! cudaconvert ! video/x-raw(memory:CUDAMemory),format=I420 ! cudadownload ! "
      "video/x-raw ! appsink name=converted sync=false"
      " t. ! queue ! cldownload ! appsink name=plain sync=false");
  const std::vector<Image> results = pipeline.frames("out");
  expect_chain_results(results, inputs);
  // cudaconvert filters chroma even between like formats.
  const std::vector<Image> converted = pipeline.frames("converted");
  ASSERT_EQ(converted.size(), kClipFrames);
  for (size_t i = 0; i < kClipFrames; ++i)
    ASSERT_THAT(converted[i].components[0].values,
                testing::Pointwise(testing::DoubleNear(1), results[i].components[0].values));
  const std::vector<Image> plain = pipeline.frames("plain");
  ASSERT_EQ(plain.size(), kClipFrames);
  for (size_t i = 0; i < kClipFrames; ++i)
    ASSERT_TRUE(plain[i].components == inputs[i].components) << i;
  expect_no_host(pipeline, kClipFrames);
}

TEST(Nvidia, TheStreamChangesSizeAndIsSought) {
  const ScratchFolder folder;
  const std::string joined = folder.path() + "/joined.h264";
  std::ofstream(joined) << std::ifstream(h264_clip(360)).rdbuf()
                        << std::ifstream(h264_clip(180)).rdbuf()
                        << std::ifstream(h264_clip(360)).rdbuf();
  const std::vector<Image> inputs = frames_of(decoded(joined));
  ASSERT_EQ(inputs.size(), 3 * kClipFrames);
  const Pipeline pipeline(decoded(joined) + kChain +
                          " ! cudadownload ! video/x-raw ! appsink name=out sync=false");
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
  gst_element_get_state(pipeline.get(), nullptr, nullptr, 60 * GST_SECOND);
  ASSERT_TRUE(gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
  expect_chain_results(pipeline.frames("out"), inputs);
  EXPECT_EQ(count_of(pipeline["scale"], "host-copies") + count_of(pipeline["blur"], "host-copies"),
            0);
}

TEST(Nvidia, CudaIsChosenUnaskedBetweenADecoderAndAnEncoder) {
  const Pipeline pipeline(decoded(h264_clip(360)) +
                          " ! clblur name=first ! clblur name=second ! nvjpegenc ! fakesink");
  ASSERT_EQ(pipeline.run(), "");
  EXPECT_EQ(count_of(pipeline["first"], "imports"), kClipFrames);
  EXPECT_EQ(count_of(pipeline["first"], "exports") + count_of(pipeline["second"], "uploads"), 0);
  EXPECT_EQ(count_of(pipeline["second"], "exports"), kClipFrames);
}

TEST(Nvidia, DecodersFeedADeinterlacerAndAWall) {
  const std::vector<Image> inputs = frames_of(decoded(h264_clip(360)));
  const std::string in_cuda = " ! video/x-raw(memory:CUDAMemory)";
  const Pipeline pipeline(
      decoded(h264_clip(360)) + " ! cldeinterlace name=fields mode=interlaced fields=top" +
      in_cuda + " ! clcompositor name=mix sink_1::xpos=33 sink_1::width=160 sink_1::height=90" +
      in_cuda + " ! cudadownload ! video/x-raw ! appsink name=out sync=false " +
      decoded(h264_clip(360)) + " ! mix.");
  const std::vector<Image> results = pipeline.frames("out");
  ASSERT_EQ(results.size(), kClipFrames) << pop_message(pipeline.bus(), GST_MESSAGE_ERROR);
  std::vector<ShownField> fields;
  for (const Image& input : inputs) fields.insert(fields.end(), {{&input, 0}, {&input, 1}});
  for (int i = 0; i < std::ssize(results); ++i) {
    ASSERT_TRUE(is_within(Limit::coarse, results[i],
                          exact_mix(exact_deinterlace(fields, 2 * i, "bwdif", results[i].info),
                                    {{inputs[i], {33, 0, 160, 90}}})))
        << i;
  }
  for (const char* element : {"fields", "mix"}) {
    EXPECT_EQ(count_of(pipeline[element], "exports"), kClipFrames) << element;
    for (const char* field : {"uploads", "downloads", "host-copies"})
      EXPECT_EQ(count_of(pipeline[element], field), 0) << element << ' ' << field;
  }
}

// Every round of the clip has to give the first round's bytes, and those the reference's.
TEST(NvidiaSoak, AHundredThousandFramesAreRightInFlatMemory) {
  constexpr size_t frames = 100'000;
  const std::vector<Image> inputs = frames_of(decoded(h264_clip(360)));
  const Pipeline pipeline(
      "multifilesrc loop=true location=" + h264_clip(360) + " ! h264parse ! nvh264dec" + kChain +
      " ! queue ! cudadownload ! video/x-raw ! appsink name=out sync=false max-buffers=8");
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  std::vector<Image> first_round;
  std::vector<std::vector<uint8_t>> first_bytes;
  soak::Footprint early;
  for (size_t frame = 0; frame < frames; ++frame) {
    const MiniObjectPtr<GstSample> sample = pipeline.pull("out");
    ASSERT_TRUE(sample) << pop_message(pipeline.bus(), GST_MESSAGE_ERROR);
    GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    if (frame < kClipFrames) {
      first_round.push_back(
          Image::from_buffer(buffer, info_for(gst_sample_get_caps(sample.get()))));
      first_bytes.push_back(bytes_of(buffer));
    }
    ASSERT_TRUE(bytes_of(buffer) == first_bytes[frame % kClipFrames]) << "frame " << frame;
    if (frame == frames / 10) early = soak::Footprint::now();
  }
  EXPECT_TRUE(soak::report_growth("stream", early, soak::Footprint::now()));
  expect_chain_results(first_round, inputs);
  EXPECT_GE(count_of(pipeline["blur"], "exports"), frames);
}

}  // namespace
}  // namespace clvideo::test

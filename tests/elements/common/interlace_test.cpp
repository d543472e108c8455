#include <gmock/gmock.h>

#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

class Interlace : public OnEveryPath {
 protected:
  static std::string woven(const char* format, int width, int height,
                           const std::string& mode = "interleaved") {
    return raw_caps(format, width, height, "pixel-aspect-ratio=1/1,interlace-mode=" + mode);
  }
};
INSTANTIATE_FOR_EVERY_PATH(Interlace);

TEST_P(Interlace, FieldsNeverMix) {
  const auto fields = [](int, int, int y) { return y % 2 == 0 ? 16 : 235; };
  const Image input(woven("I420", 64, 48), fields);
  const std::vector<std::tuple<std::string, int, int, int>> element_size_and_border{
      {"clscale", 40, 30, 0},
      {"clscale method=lanczos", 128, 96, 0},
      {"clscale", 32, 40, 8},
      {"clblur sigma=3", 64, 48, 0},
      {"clblur sigma=30", 64, 48, 0},
      {"clscale video-direction=vert crop-top=1 add-borders=false", 64, 48, 0}};
  for (const auto& [element, width, height, border] : element_size_and_border) {
    const Harness harness(on_path(element), input.caps(), woven("I420", width, height));
    const Image result = harness.process(input);
    const Image expected = pasted(exact_fill(result.info, 0xff000000), Image(result.caps(), fields),
                                  {0, border, width, height - 2 * border});
    EXPECT_TRUE(is_within(Limit::exact, result, expected)) << element;
    expect_path(harness.element());
  }
}

TEST_P(Interlace, LinesThatChangeFieldsAreKeptAndTheOrderSwaps) {
  const auto pairs = [](int, int, int y) { return y / 2 % 2 == 0 ? 81 : 145; };
  for (const auto& [properties, first, step] :
       {std::tuple("video-direction=180", 15, -1), {"crop-top=1 crop-bottom=1", 1, 1}}) {
    for (const std::string order : {",field-order=top-field-first", ""}) {
      const Image input(woven("GRAY8", 8, 16) + order, pairs);
      const Harness harness(on_path(std::string("clscale ") + properties),
                            woven("GRAY8", 8, 16) + order);
      BufferPtr frame = input.to_buffer();
      GST_BUFFER_FLAG_SET(frame.get(), GST_VIDEO_BUFFER_FLAG_TFF);
      const BufferPtr out = harness.push_and_pull(std::move(frame));
      const Image result = Image::from_buffer(out.get(), harness.output_info());
      for (int y = 0; y < result.info.height; ++y)
        EXPECT_EQ(result.components[0].at(3, y), pairs(0, 0, first + step * y)) << properties << y;
      EXPECT_FALSE(GST_BUFFER_FLAG_IS_SET(out.get(), GST_VIDEO_BUFFER_FLAG_TFF));
      EXPECT_EQ(result.caps().find("bottom-field-first") != std::string::npos, !order.empty());
      expect_path(harness.element());
    }
  }
  const std::string fixed = woven("GRAY8", 8, 16) + ",field-order=top-field-first";
  const Image input(fixed, pairs);
  const Image result =
      Harness(on_path("clscale video-direction=vert"), fixed, fixed).process(input);
  EXPECT_TRUE(
      is_within(Limit::filtered, result, exact_scale(input, result.info, {.direction = "vert"})));
}

TEST_P(Interlace, InterleavedMatchesTheReference) {
  const Image input = Image::noise(woven("NV12", 64, 48));
  for (const auto& [format, limit] : {std::pair("NV12", Limit::filtered), {"RGB", Limit::coarse}}) {
    const Harness scale(on_path("clscale"), input.caps(), woven(format, 48, 36));
    const Image result = scale.process(input);
    EXPECT_TRUE(is_within(limit, result, exact_scale(input, result.info)));
    expect_path(scale.element());
  }
  for (const double sigma : {2.0, 11.0}) {
    const Harness blur(on_path("clblur sigma=" + std::to_string(sigma)), input.caps());
    EXPECT_TRUE(is_within(sigma > 4 ? Limit::coarse : Limit::filtered, blur.process(input),
                          exact_blur(input, {.sigma = sigma})));
  }
}

TEST_P(Interlace, TinyFramesAreWhollyWritten) {
  for (const int from : {1, 2, 3, 6}) {
    for (const int to : {1, 2, 3, 5, 10}) {
      const auto flat = [](int, int, int) { return 77; };
      const Harness harness(on_path("clscale add-borders=false"), woven("NV12", 8, from),
                            woven("NV12", 6, to));
      const Image result = harness.process(Image(woven("NV12", 8, from), flat));
      EXPECT_EQ(result.components[0], Image(result.caps(), flat).components[0])
          << from << " to " << to;
    }
  }
}

TEST_P(Interlace, TheLastLineHasChromaWhenItsRowsAreOdd) {
  for (const std::string element :
       {"clscale crop-left=2 add-borders=false", "clblur regions=0,0,2,2"}) {
    for (const char* format : {"I420", "NV12"}) {
      const Harness harness(on_path(element), woven(format, 8, 6), woven(format, 8, 6));
      const GstVideoInfo info = info_for(woven(format, 8, 6));
      BufferPtr gray(gst_buffer_new_allocate(nullptr, info.size, nullptr));
      gst_buffer_memset(gray.get(), 0, 128, info.size);
      const std::vector<uint8_t> flat(info.size, 128);
      EXPECT_EQ(gst_buffer_memcmp(harness.push_and_pull(std::move(gray)).get(), 0, flat.data(),
                                  flat.size()),
                0)
          << element << format;
    }
  }
}

TEST_P(Interlace, TheSpareChromaRowIsKeptOrCoveredWithItsLine) {
  const Image input = Image::noise(woven("I420", 16, 14));
  const GstVideoInfo& info = input.info;
  const auto chroma_row = [&](const std::vector<uint8_t>& bytes, size_t row) {
    const uint8_t* first = &bytes.at(info.offset[2] + row * info.stride[2]);
    return std::vector<uint8_t>(first, first + 8);
  };
  const BufferPtr buffer = input.to_buffer();
  gst_buffer_memset(buffer.get(), info.offset[2] + 7UL * info.stride[2], 7, 8);
  const auto after = [&](const std::string& element) {
    const Harness harness(on_path(element), input.caps());
    const BufferPtr result = harness.push_and_pull(BufferPtr(gst_buffer_ref(buffer.get())));
    expect_path(harness.element());
    return bytes_of(result.get());
  };
  using testing::ElementsAre;
  EXPECT_EQ(after("clupload"), bytes_of(buffer.get()));
  EXPECT_THAT(chroma_row(after("clblur regions=0,0,2,2"), 7), testing::Each(7));
  EXPECT_THAT(chroma_row(after("clblur method=fill regions=4,13,4,1"), 7),
              ElementsAre(7, 7, 128, 128, 7, 7, 7, 7));
  EXPECT_THAT(chroma_row(after("clblur method=fill regions=4,13,4,1 invert=true"), 7),
              ElementsAre(128, 128, 7, 7, 128, 128, 128, 128));
  const Samples blurred = exact_blur(input, {.sigma = 3}).components[2];
  for (const std::string where : {"", "regions=0,13,16,1"}) {
    const std::vector<uint8_t> spare = chroma_row(after("clblur sigma=3 " + where), 7);
    for (int x = 0; x < 8; ++x) EXPECT_NEAR(spare[x], blurred.at(x, 5), 1) << where;
  }
}

TEST_P(Interlace, ASpareChromaRowThatTheInputLacksRepeatsNothingCovered) {
  const std::string caps = woven("NV12", 16, 14);
  const Image tight(raw_caps("NV12", 16, 14), [](int, int, int) { return 9; });
  for (const std::string where : {"regions=0,8,16,4", "regions=0,12,16,2 invert=true"}) {
    BufferPtr buffer = tight.to_buffer();
    GstVideoInfo layout = tight.info;
    gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_NV12,
                                   16, 14, 2, layout.offset, layout.stride);
    const Harness harness(on_path("clblur method=fill " + where), caps);
    const std::vector<uint8_t> bytes = bytes_of(harness.push_and_pull(std::move(buffer)).get());
    ASSERT_EQ(bytes.size(), 16 * (14 + 8));
    EXPECT_THAT(std::vector(bytes.end() - 16, bytes.end()), testing::Each(128)) << where;
    expect_path(harness.element());
  }
}

TEST_P(Interlace, ARepackedFormatWithNoSpareChromaRowStaysInItsFrame) {
  const Image input = Image::noise(raw_caps("P010_10BE", 72, 54));
  const Harness harness(on_path("clblur method=fill regions=0,0,4,4"), woven("P010_10BE", 72, 54));
  const BufferPtr result = harness.push_and_pull(input.to_buffer());
  ASSERT_TRUE(result) << harness.message(GST_MESSAGE_ERROR);
  EXPECT_TRUE(is_within(Limit::exact, Image::from_buffer(result.get(), input.info),
                        pasted(input, exact_fill(input.info, 0xff000000), {0, 0, 4, 4})));
  expect_path(harness.element());
}

TEST_P(Interlace, MixedGoesByEachBuffersFlag) {
  const Image as_fields = Image::noise(woven("GRAY8", 40, 32));
  const Image as_frame = Image::noise(raw_caps("GRAY8", 40, 32));
  const Harness harness(on_path("clblur sigma=2"), woven("GRAY8", 40, 32, "mixed"));
  for (const bool interlaced : {true, false, true}) {
    BufferPtr buffer = as_frame.to_buffer();
    if (interlaced) GST_BUFFER_FLAG_SET(buffer.get(), GST_VIDEO_BUFFER_FLAG_INTERLACED);
    EXPECT_TRUE(is_within(Limit::filtered, harness.process(std::move(buffer)),
                          exact_blur(interlaced ? as_fields : as_frame, {.sigma = 2})));
  }
  expect_path(harness.element());
}

TEST_P(Interlace, AlternateKeepsEachFieldsPlace) {
  const std::string caps = woven("NV12", 64, 48, "alternate");
  const Image input = Image::noise(caps);
  const Harness scale(on_path("clscale"), caps, woven("NV12", 32, 24, "alternate"));
  const Harness blur(on_path("clblur sigma=3"), caps);
  for (const int field : {0, 1, 0}) {
    const auto flagged = [&] {
      BufferPtr buffer = input.to_buffer();
      GST_BUFFER_FLAG_SET(buffer.get(), field == 0 ? GST_VIDEO_BUFFER_FLAG_TOP_FIELD
                                                   : GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD);
      return buffer;
    };
    const BufferPtr result = scale.push_and_pull(flagged());
    ASSERT_TRUE(result) << scale.message(GST_MESSAGE_ERROR);
    EXPECT_EQ(GST_VIDEO_BUFFER_IS_BOTTOM_FIELD(result.get()), field == 1);
    EXPECT_TRUE(is_within(Limit::filtered, Image::from_buffer(result.get(), scale.output_info()),
                          exact_scale(input, scale.output_info(), {.field = field})));
    EXPECT_TRUE(
        is_within(Limit::filtered, blur.process(flagged()), exact_blur(input, {.sigma = 3})));
  }
  expect_path(scale.element());
}

TEST(InterlaceLimits, AQuarterTurnIsRefused) {
  const Image input = Image::noise(raw_caps("GRAY8", 16, 16, "interlace-mode=interleaved"));
  const Harness harness("clscale video-direction=90r", input.caps());
  EXPECT_FALSE(harness.push_and_pull(input.to_buffer()));
  EXPECT_THAT(harness.message(GST_MESSAGE_ERROR), testing::HasSubstr("deinterlace"));
}

}  // namespace
}  // namespace clvideo::test

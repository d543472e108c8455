#include <gmock/gmock.h>

#include <cmath>

#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/mixing.hpp"
#include "support/reference_fields.hpp"

namespace clvideo::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr guint kTff = GST_VIDEO_BUFFER_FLAG_TFF;
constexpr guint kRff = GST_VIDEO_BUFFER_FLAG_RFF;
constexpr guint kOneField = GST_VIDEO_BUFFER_FLAG_ONEFIELD;
constexpr guint kWovenFrame = GST_VIDEO_BUFFER_FLAG_INTERLACED;

std::string woven_caps(const std::string& format = "GRAY8", int width = 20, int height = 12) {
  return raw_caps(format, width, height, "interlace-mode=interleaved");
}

// The left third stands still, the middle one drifts and the rest is noise, so that each rule acts.
std::vector<Image> moving_frames(const std::string& caps, int count) {
  std::vector<Image> frames;
  const Image still = Image::noise(caps, 99);
  for (int frame = 0; frame < count; ++frame) {
    const Image noise = Image::noise(caps, frame + 1);
    frames.emplace_back(caps, [&](int c, int x, int y) {
      const int third = 3 * x / still.components[c].width;
      if (third == 1)
        return std::floor(still.max_code(c) * (100 + (7 * (x + frame) + 5 * y) % 40) / 255);
      return (third == 0 ? still : noise).components[c].at(x, y);
    });
  }
  return frames;
}

void push_frame(const Harness& harness, const Image& image, int number, guint flags) {
  BufferPtr buffer = as_frame(image.to_buffer(), number);
  GST_BUFFER_FLAG_SET(buffer.get(), flags);
  EXPECT_EQ(gst_harness_push(harness.get(), buffer.release()), GST_FLOW_OK)
      << harness.message(GST_MESSAGE_ERROR);
}

std::vector<BufferPtr> pull_all(const Harness& harness, bool ends = true) {
  if (ends) gst_harness_push_event(harness.get(), gst_event_new_eos());
  std::vector<BufferPtr> buffers;
  while (GstBuffer* buffer = gst_harness_try_pull(harness.get())) buffers.emplace_back(buffer);
  return buffers;
}

// In sixtieths of a second. Each frame has to end where the next begins.
std::vector<int> starts_of(const std::vector<BufferPtr>& buffers) {
  std::vector<int> starts;
  for (size_t i = 0; i < buffers.size(); ++i) {
    const GstBuffer* buffer = buffers[i].get();
    starts.push_back(
        static_cast<int>(gst_util_uint64_scale_int_round(GST_BUFFER_PTS(buffer), 60, GST_SECOND)));
    EXPECT_EQ(GST_BUFFER_FLAGS(buffer) & (kTff | kRff | kOneField | kWovenFrame), 0);
    if (i > 0 && starts[i] > starts[i - 1]) {
      EXPECT_NEAR(GST_BUFFER_PTS(buffers[i - 1].get()) + GST_BUFFER_DURATION(buffers[i - 1].get()),
                  GST_BUFFER_PTS(buffer), 1);
    }
  }
  return starts;
}

void expect_fields(const Harness& harness, const std::vector<BufferPtr>& results,
                   const std::vector<ShownField>& fields, const std::string& method, int first = 0,
                   int step = 1) {
  ASSERT_EQ(results.size(), (fields.size() - first + step - 1) / step);
  for (int i = 0; i < std::ssize(results); ++i) {
    EXPECT_TRUE(
        is_within(Limit::exact, Image::from_buffer(results[i].get(), harness.output_info()),
                  exact_deinterlace(fields, first + i * step, method, harness.output_info())))
        << method << ", frame " << i;
  }
}

std::vector<ShownField> push_woven(const Harness& harness, const std::vector<Image>& frames,
                                   bool is_top_first) {
  std::vector<ShownField> fields;
  for (const Image& frame : frames) {
    push_frame(harness, frame, static_cast<int>(fields.size() / 2), is_top_first ? kTff : 0);
    for (const int second : {0, 1}) fields.push_back({&frame, is_top_first ? second : 1 - second});
  }
  return fields;
}

class Deinterlacing : public OnEveryPath {};

TEST_P(Deinterlacing, EachMethodIsExactInEachKindOfFormat) {
  bool is_top_first = true;
  for (const auto& [format, width, height] : {std::tuple("NV12", 70, 16),
                                              {"I420", 67, 20},
                                              {"UYVY", 50, 9},
                                              {"RGB", 23, 7},
                                              {"BGRx", 21, 6},
                                              {"P010_10LE", 54, 12},
                                              {"GRAY16_LE", 40, 11},
                                              {"v210", 48, 10},
                                              {"RGB16", 9, 6},
                                              {"GRAY8", 1, 1},
                                              {"GRAY8", 3, 2}}) {
    for (const std::string method : {"bwdif", "yadif", "linear"}) {
      SCOPED_TRACE(format);
      const std::vector<Image> frames = moving_frames(woven_caps(format, width, height), 3);
      const Harness harness(on_path("cldeinterlace method=" + method), frames[0].caps());
      const std::vector<ShownField> fields =
          push_woven(harness, frames, is_top_first = !is_top_first);
      expect_fields(harness, pull_all(harness), fields, method);
      expect_path(harness.element());
      EXPECT_LE(count_of(harness.element(), "uploads"),
                std::string(format) == "RGB16" ? 99 : frames.size());
    }
  }
}

TEST_P(Deinterlacing, AlternateFieldsComeInFiveBuffers) {
  for (const char* format : {"NV12", "P010_10LE", "v210"}) {
    const std::vector<Image> frames = moving_frames(woven_caps(format, 42, 12), 3);
    const Harness harness(
        on_path("cldeinterlace"),
        "video/x-raw(format:Interlaced),interlace-mode=alternate,width=42,height=12,"
        "framerate=30/1,format=" +
            std::string(format));
    std::vector<ShownField> fields;
    for (int i = 0; i < 6; ++i) {
      fields.push_back({&frames[i / 2], i % 2});
      const Image field(raw_caps(format, 42, 6), [&](int c, int x, int y) {
        return frames[i / 2].components[c].at(x, 2 * y + i % 2);
      });
      // A field of 4:2:0 is laid out with room for an even count of chroma rows.
      BufferPtr buffer(gst_buffer_append(field.to_buffer().release(),
                                         gst_buffer_new_allocate(nullptr, 256, nullptr)));
      GstVideoInfo layout = field.info;
      gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, layout.finfo->format,
                                     42, 12, layout.finfo->n_planes, layout.offset, layout.stride);
      GST_BUFFER_PTS(buffer.get()) = i * GST_SECOND / 60;
      GST_BUFFER_FLAG_SET(buffer.get(), i % 2 == 0 ? GST_VIDEO_BUFFER_FLAG_TOP_FIELD
                                                   : GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD);
      ASSERT_EQ(gst_harness_push(harness.get(), buffer.release()), GST_FLOW_OK)
          << harness.message(GST_MESSAGE_ERROR);
    }
    const std::vector<BufferPtr> results = pull_all(harness);
    expect_fields(harness, results, fields, "bwdif");
    EXPECT_THAT(starts_of(results), ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_EQ(harness.output_info().fps_n, 60);
    expect_path(harness.element());
  }
}

INSTANTIATE_FOR_EVERY_PATH(Deinterlacing);

TEST(Deinterlacer, OneFieldOfEachFrameKeepsTheRateAndTheTimes) {
  const std::vector<Image> frames = moving_frames(woven_caps(), 3);
  for (const auto& [settings, first] : {std::pair("fields=top", 0), {"fields=bottom", 1}}) {
    const Harness harness(std::string("cldeinterlace ") + settings, frames[0].caps());
    const std::vector<ShownField> fields = push_woven(harness, frames, true);
    const std::vector<BufferPtr> results = pull_all(harness);
    expect_fields(harness, results, fields, "bwdif", first, 2);
    EXPECT_THAT(starts_of(results), ElementsAre(0, 2, 4));
    EXPECT_EQ(harness.output_info().fps_n, 30);
  }
}

TEST(Deinterlacer, PropertiesAndCapsOverruleTheFlags) {
  const std::vector<Image> frames = moving_frames(woven_caps(), 2);
  for (const auto& [settings, caps, flags, first] :
       {std::tuple("tff=bff", woven_caps(), kTff, 1),
        {"tff=tff", woven_caps(), 0, 0},
        {"", woven_caps() + ",field-order=top-field-first", 0, 0},
        {"mode=interlaced", raw_caps("GRAY8", 20, 12), 0, 0}}) {
    const Harness harness(std::string("cldeinterlace ") + settings, caps);
    std::vector<ShownField> fields;
    fields.reserve(4);
    for (int i = 0; i < 4; ++i) fields.push_back({&frames[i / 2], (first + i) % 2});
    for (int i = 0; i < 2; ++i) push_frame(harness, frames[i], i, flags);
    expect_fields(harness, pull_all(harness), fields, "bwdif");
  }
}

TEST(Deinterlacer, RepeatedAndSingleFieldsAreShownAsFlagged) {
  const std::vector<Image> frames = moving_frames(woven_caps(), 4);
  const Harness harness("cldeinterlace", frames[0].caps());
  std::vector<ShownField> fields;
  for (const auto& [index, flags, count] :
       {std::tuple(0, kTff | kRff, 3), {1, 0, 2}, {2, kOneField, 1}, {3, 0, 2}}) {
    BufferPtr buffer = frames[index].to_buffer();
    GST_BUFFER_PTS(buffer.get()) = fields.size() * GST_SECOND / 60;
    GST_BUFFER_FLAG_SET(buffer.get(), flags);
    gst_harness_push(harness.get(), buffer.release());
    for (int i = 0; i < count; ++i)
      fields.push_back({&frames[index], (i + ((flags & kTff) != 0 ? 0 : 1)) % 2});
  }
  const std::vector<BufferPtr> results = pull_all(harness);
  expect_fields(harness, results, fields, "bwdif");
  EXPECT_THAT(starts_of(results), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
}

TEST(Deinterlacer, ProgressiveFramesOfAMixedStreamAreLeftAsTheyAre) {
  const std::vector<Image> frames = moving_frames(raw_caps("Y444", 20, 12), 3);
  const Harness harness("cldeinterlace", raw_caps("Y444", 20, 12, "interlace-mode=mixed"));
  std::vector<ShownField> fields;
  fields.reserve(6);
  for (int i = 0; i < 6; ++i) fields.push_back({&frames[i / 2], i % 2});
  for (int i = 0; i < 3; ++i) push_frame(harness, frames[i], i, i == 1 ? kWovenFrame | kTff : 0);
  const std::vector<BufferPtr> results = pull_all(harness);
  ASSERT_THAT(starts_of(results), ElementsAre(0, 1, 2, 3, 4, 5));
  for (int i = 0; i < 6; ++i) {
    const Image expected =
        i / 2 == 1 ? exact_deinterlace(fields, i, "bwdif", frames[0].info) : frames[i / 2];
    EXPECT_EQ(Image::from_buffer(results[i].get(), frames[0].info).components, expected.components)
        << i;
  }
}

TEST(Deinterlacer, InReverseTheSecondFieldComesFirst) {
  const std::vector<Image> frames = moving_frames(woven_caps(), 3);
  const Harness harness("cldeinterlace", frames[0].caps());
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.rate = -1;
  segment.stop = GST_SECOND / 10;
  gst_harness_push_event(harness.get(), gst_event_new_segment(&segment));
  std::vector<ShownField> fields;
  for (int i = 5; i >= 0; --i) fields.push_back({&frames[i / 2], i % 2});
  for (int i = 2; i >= 0; --i) push_frame(harness, frames[i], i, kTff);
  const std::vector<BufferPtr> results = pull_all(harness);
  expect_fields(harness, results, fields, "bwdif");
  EXPECT_THAT(starts_of(results), ElementsAre(5, 4, 3, 2, 1, 0));
}

TEST(Deinterlacer, HoldsOneFrameUntilTheStreamBreaks) {
  const std::vector<Image> frames = moving_frames(woven_caps(), 2);
  const Harness harness("cldeinterlace", frames[0].caps());
  EXPECT_NEAR(gst_harness_query_latency(harness.get()), GST_SECOND / 30.0, 1);
  const auto frames_after = [&](const std::function<void()>& action) {
    push_frame(harness, frames[0], 0, kTff);
    EXPECT_EQ(pull_all(harness, false).size(), 0);
    push_frame(harness, frames[1], 1, kTff);
    EXPECT_EQ(pull_all(harness, false).size(), 2);
    action();
    return pull_all(harness, false).size();
  };
  EXPECT_EQ(frames_after([&] {
              gst_harness_push_event(harness.get(), gst_event_new_gap(GST_SECOND, GST_SECOND));
            }),
            2);
  EXPECT_EQ(frames_after([&] { harness.flush(); }), 0);
  EXPECT_EQ(frames_after([&] { harness.set_caps(woven_caps() + ",pixel-aspect-ratio=2/1"); }), 2);
  EXPECT_EQ(
      frames_after([&] { push_frame(harness, frames[0], 9, kTff | GST_BUFFER_FLAG_DISCONT); }), 2);
  const std::vector<BufferPtr> last = pull_all(harness);
  ASSERT_THAT(starts_of(last), ElementsAre(18, 19));
  EXPECT_TRUE(GST_BUFFER_IS_DISCONT(last[0].get()));
  EXPECT_FALSE(GST_BUFFER_IS_DISCONT(last[1].get()));
}

TEST(Deinterlacer, AProgressiveStreamNeedsNoDeviceAndNoTime) {
  for (const auto& [settings, caps] :
       {std::pair("", raw_caps("NV12", 8, 8)),
        {"", "video/x-raw(memory:GLMemory),format=RGBA,width=8,height=8,framerate=30/1"},
        {"mode=disabled", woven_caps()}}) {
    const Harness harness(std::string("cldeinterlace device=none-such ") + settings, caps);
    const BufferPtr frame(gst_buffer_new());
    EXPECT_EQ(harness.push_and_pull(BufferPtr(gst_buffer_ref(frame.get()))), frame) << caps;
    EXPECT_EQ(gst_harness_query_latency(harness.get()), 0);
    EXPECT_EQ(text_of(harness.element(), "device"), "");
  }
}

TEST(Deinterlacer, SettingsChangeWhilePlayingAndNoFieldIsLost) {
  const std::vector<Image> frames =
      moving_frames(raw_caps("GRAY8", 20, 12, "interlace-mode=progressive"), 1);
  const Harness harness("cldeinterlace", frames[0].caps());
  int number = 0;
  for (const auto& [property, value] :
       {std::pair("fields", "top"), {"mode", "interlaced"}, {"fields", "all"}, {"mode", "auto"}}) {
    harness.set(property, value);
    for (int i = 0; i < 2; ++i) push_frame(harness, frames[0], number++, 0);
  }
  EXPECT_THAT(starts_of(pull_all(harness)), ElementsAre(0, 2, 4, 6, 8, 9, 10, 11, 12, 14));
  EXPECT_EQ(count_of(harness.element(), "frames"), 10);
}

TEST(Deinterlacer, RegionsGoOnBothFramesAndCaptionsOnOne) {
  const std::vector<Image> frames = moving_frames(woven_caps(), 1);
  const Harness harness("cldeinterlace", frames[0].caps());
  BufferPtr buffer = as_frame(with_boxes(frames[0], {{2, 2, 6, 6}}), 0);
  const std::array<uint8_t, 2> caption{0x80, 0x80};
  gst_buffer_add_video_caption_meta(buffer.get(), GST_VIDEO_CAPTION_TYPE_CEA608_RAW, caption.data(),
                                    caption.size());
  gst_buffer_add_video_time_code_meta_full(buffer.get(), 30, 1, nullptr,
                                           GST_VIDEO_TIME_CODE_FLAGS_INTERLACED, 1, 2, 3, 29, 1);
  gst_harness_push(harness.get(), buffer.release());
  const std::vector<BufferPtr> results = pull_all(harness);
  ASSERT_EQ(results.size(), 2);
  for (const int i : {0, 1}) {
    EXPECT_EQ(gst_buffer_get_n_meta(results[i].get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
              1);
    EXPECT_EQ(gst_buffer_get_n_meta(results[i].get(), GST_VIDEO_CAPTION_META_API_TYPE), 1 - i);
    const GstVideoTimeCode& code = gst_buffer_get_video_time_code_meta(results[i].get())->tc;
    EXPECT_EQ(code.frames, 58 + i);
    EXPECT_TRUE(gst_video_time_code_is_valid(&code));
  }
}

TEST(Deinterlacer, NegotiatesTheRateEachWay) {
  const std::string source =
      "videotestsrc num-buffers=3 ! video/x-raw,format=NV12,interlace-mode=interleaved";
  const Pipeline pipeline(source +
                          " ! cldeinterlace ! clscale name=next ! "
                          "video/x-raw,width=32,framerate=50/1 ! appsink name=out sync=false");
  EXPECT_EQ(pipeline.frames("out").size(), 6);
  EXPECT_EQ(count_of(pipeline["next"], "uploads") + count_of(pipeline["next"], "host-copies"), 0);
  const Harness refusing("cldeinterlace", woven_caps(), raw_caps("GRAY8", 20, 12));
  EXPECT_THAT(refusing.message(GST_MESSAGE_ERROR), HasSubstr("Set fields=top"));
}

}  // namespace
}  // namespace clvideo::test

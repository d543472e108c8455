// Buffers that lie about themselves, and sizes past the limits.
#include <sys/resource.h>

#include <fstream>

#include "gst/clvideo/clvideo.hpp"
#include "robustness/checked_stream.hpp"
#include "robustness/scene.hpp"

namespace clvideo::test {
namespace {

// Far less than believing any of the lies would take.
void cap_memory_growth() {
  constexpr rlim_t kAllowance = 128 << 20;
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmData:") continue;
  rlim_t kibibytes = 0;
  status >> kibibytes;
  const rlimit limit{1024 * kibibytes + kAllowance, RLIM_INFINITY};
  ASSERT_EQ(setrlimit(RLIMIT_DATA, &limit), 0);
}

void with_capped_memory(const std::function<void()>& body) {
  cap_memory_growth();
  body();
  const rlimit none{RLIM_INFINITY, RLIM_INFINITY};
  ASSERT_EQ(setrlimit(RLIMIT_DATA, &none), 0);
}

struct Lie {
  const char* name;
  const char* error;
  void (*tell)(GstBuffer* buffer, GstVideoMeta& meta);
};

void PrintTo(const Lie& lie, std::ostream* stream) {
  *stream << lie.name;
}

void add_crop(GstBuffer* buffer, guint x, guint y, guint width, guint height) {
  GstVideoCropMeta& crop = *gst_buffer_add_video_crop_meta(buffer);
  std::tie(crop.x, crop.y, crop.width, crop.height) = std::tie(x, y, width, height);
}

void claim_size(GstVideoMeta& meta, guint side) {
  meta.width = meta.height = side;
  std::ranges::fill(meta.stride, 8 * side);
}

const std::array kLies{
    Lie{"ShortBuffer", "too short",
        [](GstBuffer* buffer, GstVideoMeta&) { gst_buffer_set_size(buffer, 100); }},
    Lie{"ShortBufferWithoutMeta", "too short",
        [](GstBuffer* buffer, GstVideoMeta& meta) {
          gst_buffer_remove_meta(buffer, &meta.meta);
          gst_buffer_set_size(buffer, 100);
        }},
    Lie{"OffsetPastTheEnd", "too short",
        [](GstBuffer*, GstVideoMeta& meta) { meta.offset[meta.n_planes - 1] += 64; }},
    Lie{"OffsetThatWraps", "too short",
        [](GstBuffer*, GstVideoMeta& meta) { meta.offset[0] = G_MAXSIZE - 8; }},
    Lie{"HugeStride", "too short",
        [](GstBuffer*, GstVideoMeta& meta) { meta.stride[0] = G_MAXINT; }},
    Lie{"NegativeStride", "too short",
        [](GstBuffer*, GstVideoMeta& meta) { meta.stride[0] = G_MININT; }},
    Lie{"ZeroStride", "stride of 0", [](GstBuffer*, GstVideoMeta& meta) { meta.stride[0] = 0; }},
    Lie{"TooManyPlanes", "does not match",
        [](GstBuffer*, GstVideoMeta& meta) { meta.n_planes = 100; }},
    Lie{"SmallerThanTheCaps", "does not match",
        [](GstBuffer*, GstVideoMeta& meta) { meta.width = 2; }},
    Lie{"LargerThanTheBuffer", "too short",
        [](GstBuffer*, GstVideoMeta& meta) { claim_size(meta, 16000); }},
    Lie{"CropOfAFrameThatIsNotThere", "too short",
        [](GstBuffer* buffer, GstVideoMeta& meta) {
          claim_size(meta, 16000);
          add_crop(buffer, 0, 0, 16000, 16000);
        }},
    Lie{"PastTheSizeLimit", "32767",
        [](GstBuffer*, GstVideoMeta& meta) { claim_size(meta, 40000); }},
    Lie{"CropOutside", "crop meta",
        [](GstBuffer* buffer, GstVideoMeta&) { add_crop(buffer, 40, 0, 16, 16); }},
    Lie{"CropThatWraps", "crop meta",
        [](GstBuffer* buffer, GstVideoMeta&) { add_crop(buffer, 0, G_MAXUINT - 4, 16, 16); }},
    Lie{"EmptyCrop", "crop meta",
        [](GstBuffer* buffer, GstVideoMeta&) { add_crop(buffer, 0, 0, 0, 0); }}};

void expect_refusal(const char* element, const std::string& input_caps,
                    const std::string& output_caps, const Lie& lie) {
  SCOPED_TRACE(element + (" on " + input_caps));
  const Image input(info_for(input_caps));
  const Harness harness(element, input_caps, output_caps);
  BufferPtr buffer = input.to_buffer();
  lie.tell(buffer.get(), *gst_buffer_add_video_meta(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                                    input.info.finfo->format, input.info.width,
                                                    input.info.height));
  with_capped_memory(
      [&] { EXPECT_LT(time_of([&] { buffer = harness.push_and_pull(std::move(buffer)); }), 1s); });
  EXPECT_EQ(buffer, nullptr);
  EXPECT_THAT(harness.message(GST_MESSAGE_ERROR), testing::HasSubstr(lie.error));
}

class BadMetas : public testing::TestWithParam<Lie> {};

TEST_P(BadMetas, GetAnErrorAndNoFrame) {
  in_own_process(posing_as("cpu"), [] {
    // Kernels read the first two as they are; the host unpacks the third.
    for (const char* format : {"GRAY8", "NV12", "v210"}) {
      expect_refusal("clblur", raw_caps(format, 48, 32), "", GetParam());
      expect_refusal("clscale", raw_caps(format, 48, 32), raw_caps(format, 24, 16), GetParam());
    }
    expect_refusal("clupload", raw_caps("NV12", 48, 32), "video/x-raw(memory:CLMemory)",
                   GetParam());
  });
}

INSTANTIATE_TEST_SUITE_P(, BadMetas, testing::ValuesIn(kLies),
                         [](const auto& lie) { return lie.param.name; });

void expect_limit_named(const char* element, const std::string& input_caps,
                        const std::string& output_caps, const char* limit) {
  std::string error;
  const auto negotiate = [&] {
    error = Harness(element, input_caps, output_caps).message(GST_MESSAGE_ERROR);
  };
  with_capped_memory([&] { EXPECT_LT(time_of(negotiate), 1s); });
  EXPECT_THAT(error, testing::HasSubstr(limit))
      << element << " from " << input_caps << " to " << output_caps;
}

TEST(BadSizes, GetAnErrorThatNamesTheLimitBeforeAnythingIsAllocated) {
  in_own_process(posing_as("cpu"), [] {
    const gst::clvideo::Context loads_the_driver;
    for (const char* element : {"clscale", "clblur", "clupload", "cldownload"}) {
      expect_limit_named(element, raw_caps("RGBA", 32768, 1), "", "32767");
      expect_limit_named(element, raw_caps("RGBA", G_MAXINT, G_MAXINT), "", "32767");
      expect_limit_named(element, raw_caps("GRAY8", 16385, 16384), "", "2^28");
      expect_limit_named(element, raw_caps("RGBA", 32767, 32767), "", "2^28");
    }
    expect_limit_named("clscale", raw_caps("GRAY8", 8, 8), raw_caps("GRAY8", 32767, 32767), "2^28");
    EXPECT_EQ(calls_starting_with("clCreateBuffer") + calls_starting_with("clSVMAlloc"), 0);
  });
}

}  // namespace
}  // namespace clvideo::test

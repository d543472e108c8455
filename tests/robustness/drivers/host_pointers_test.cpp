// Other producers' pages, where the driver cannot use them or their owner takes them away.
#include <sys/mman.h>

#include "gst/clvideo/clvideo.hpp"
#include "robustness/scene.hpp"
#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/harness.hpp"

namespace clvideo::test {
namespace {

class OwnersPages {
 public:
  static constexpr size_t kRoom = 1 << 14;

  OwnersPages() = default;
  ~OwnersPages() { munmap(data_, kRoom); }
  OwnersPages(const OwnersPages&) = delete;
  OwnersPages& operator=(const OwnersPages&) = delete;

  uint8_t* data() const { return static_cast<uint8_t*>(data_); }
  BufferPtr frame_at(size_t offset, GstMemoryFlags flags = {}) const {
    return BufferPtr(gst_buffer_new_wrapped_full(flags, data_, kRoom, offset, info_for(caps()).size,
                                                 nullptr, nullptr));
  }
  static std::string caps() { return raw_caps("GRAY8", 64, 48); }

 private:
  void* data_ = mmap(nullptr, kRoom, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

// Returns how many of four frames were staged.
uint64_t copies_in_refilling(const Harness& blur, const BufferPtr& frame) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const Image input = Image::noise(OwnersPages::caps(), seed);
    // The element may hold the last frame a little longer, so its owner could not map it.
    const BufferPtr pixels = input.to_buffer();
    GstMapInfo map;
    EXPECT_TRUE(gst_buffer_map(frame.get(), &map, GST_MAP_READ));
    gst_buffer_extract(pixels.get(), 0, map.data, map.size);
    gst_buffer_unmap(frame.get(), &map);
    EXPECT_TRUE(is_within(Limit::filtered, blur.process(BufferPtr(gst_buffer_ref(frame.get()))),
                          exact_blur(input, {})));
    EXPECT_TRUE(bytes_of(frame.get()) == bytes_of(pixels.get()));
  }
  return count_of(blur.element(), "host-copies");
}

uint64_t copies_of_pages_at(size_t offset) {
  const OwnersPages pages;
  const BufferPtr frame = pages.frame_at(offset);
  return copies_in_refilling(Harness("clblur", OwnersPages::caps()), frame);
}

TEST(HostPointers, ThatTheDriverCopiesAreNeverStale) {
  in_own_process(posing_as("integrated,copies-host"), [] { EXPECT_EQ(copies_of_pages_at(0), 0); });
  in_own_process(posing_as("discrete,copies-host"), [] { EXPECT_EQ(copies_of_pages_at(0), 1); });
}

TEST(HostPointers, ThatTheDriverRefusesAreStagedAndNotOfferedAgain) {
  for (const char* pose : {"integrated,unpinnable", "discrete,unpinnable"}) {
    in_own_process(posing_as(pose), [] {
      const OwnersPages pages;
      const BufferPtr frame = pages.frame_at(0);
      const Harness blur("clblur", OwnersPages::caps());
      copies_in_refilling(blur, frame);
      EXPECT_EQ(copies_in_refilling(blur, frame), 8);
      const long made = calls_starting_with("clCreateBuffer");
      EXPECT_EQ(copies_in_refilling(blur, frame), 12);
      EXPECT_EQ(calls_starting_with("clCreateBuffer"), made);

      const Image kept = Image::from_buffer(frame.get(), info_for(OwnersPages::caps()));
      const gst::clvideo::Frame lent(gst::clvideo::Context(), pages.data(), kept.info,
                                     GST_CLVIDEO_FRAME_SHARED);
      EXPECT_EQ(lent.mode(), GST_CLVIDEO_FRAME_DEVICE);
      EXPECT_TRUE(is_within(Limit::exact, Image::from_buffer(lent.get(), kept.info), kept));
    });
  }
}

TEST(HostPointers, GoToIntelsGpusInWholeCacheLinesOnly) {
  in_own_process(posing_as("integrated,intel"), [] {
    EXPECT_EQ(copies_of_pages_at(64), 0);
    EXPECT_EQ(copies_of_pages_at(16), 4);
  });
  in_own_process(posing_as("discrete,intel"), [] {
    EXPECT_EQ(copies_of_pages_at(64), 1);
    EXPECT_EQ(copies_of_pages_at(16), 4);
  });
}

// ximagesrc detaches such pages before it frees their GstMemory.
TEST(HostPointers, ToMemoryThatMayNotBeSharedEndWithTheFrame) {
  for (const char* pose : {"integrated", "discrete"}) {
    in_own_process(posing_as(pose), [] {
      const OwnersPages pages;
      BufferPtr frame = pages.frame_at(0, GST_MEMORY_FLAG_NO_SHARE);
      const Harness blur("clblur", OwnersPages::caps());
      copies_in_refilling(blur, frame);
      const long while_the_memory_lives = test_layer().references()["memory"];
      frame.reset();
      EXPECT_EQ(test_layer().references()["memory"], while_the_memory_lives);
    });
  }
}

// A surface as vaapi's and msdk's are: only its meta's map knows where the planes lie.
struct Surface {
  static inline GstVideoFrame pixels;
  static inline int open_maps = 0;

  static BufferPtr frame_for(const GstVideoInfo& info) {
    BufferPtr frame = Image(info).to_buffer();
    GstVideoMeta* meta = gst_buffer_add_video_meta(frame.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                                   info.finfo->format, info.width, info.height);
    std::ranges::fill(meta->stride, 0);
    meta->map = [](GstVideoMeta*, guint plane, GstMapInfo*, gpointer* data, gint* stride,
                   GstMapFlags) -> gboolean {
      *data = pixels.data[plane];
      *stride = pixels.info.stride[plane];
      return static_cast<gboolean>(*data != nullptr && ++open_maps > 0);
    };
    meta->unmap = [](GstVideoMeta*, guint, GstMapInfo*) -> gboolean {
      return static_cast<gboolean>(open_maps-- > 0);
    };
    return frame;
  }
};

void expect_read_through_its_meta(const std::string& format, const std::string& path) {
  const Image input = Image::noise(raw_caps(format, 50, 34));
  const BufferPtr hidden = input.to_buffer();
  GstVideoInfo info = input.info;
  ASSERT_TRUE(gst_video_frame_map(&Surface::pixels, &info, hidden.get(), GST_MAP_READ));
  const Harness blur("clblur", input.caps());
  EXPECT_TRUE(
      is_within(Limit::filtered, blur.process(Surface::frame_for(info)), exact_blur(input, {})));
  EXPECT_EQ(text_of(blur.element(), "memory-path"), path);
  EXPECT_EQ(Surface::open_maps, 0);
  gst_video_frame_unmap(&Surface::pixels);

  blur.set("sigma", "0");
  EXPECT_NE(blur.push_and_pull(Surface::frame_for(info)), nullptr);
  blur.set("sigma", "1");
  Surface::pixels = {};
  EXPECT_EQ(blur.push_and_pull(Surface::frame_for(info)), nullptr);
  EXPECT_THAT(blur.message(GST_MESSAGE_ERROR), testing::HasSubstr("cannot be mapped"));
}

TEST(VideoMeta, WithAMapOfItsOwnIsReadThroughIt) {
  in_own_process(posing_as("cpu"), [] {
    expect_read_through_its_meta("I420", "svm");
    expect_read_through_its_meta("GRAY16_BE", "svm");
  });
}

}  // namespace
}  // namespace clvideo::test

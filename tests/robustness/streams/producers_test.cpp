// Frames where other producers leave them. These also run on a driver that copies what PoCL shares.
#include <gst/allocators/allocators.h>
#include <sys/mman.h>

#include "robustness/checked_stream.hpp"
#include "robustness/scene.hpp"
#include "support/accuracy.hpp"
#include "support/buffers.hpp"

namespace clvideo::test {
namespace {

class Producers : public OnEveryDevice {};
INSTANTIATE_FOR_EVERY_DEVICE(Producers);

// One file, which its owner writes and anyone else can only read.
struct SharedFile {
  static constexpr size_t kSize = 1 << 17;

  SharedFile() { EXPECT_EQ(ftruncate(descriptor, kSize), 0); }
  void fill(size_t offset, const Image& image) const {
    const std::vector<uint8_t> bytes = bytes_of(image.to_buffer().get());
    EXPECT_EQ(pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset)),
              bytes.size());
  }

  int descriptor = memfd_create("frame", MFD_CLOEXEC);
};

void expect_fresh_after_each_refill(const SharedFile& file, size_t offset, const Harness& blur,
                                    const std::string& caps, const BufferPtr& frame) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const Image input = Image::noise(caps, seed);
    file.fill(offset, input);
    EXPECT_TRUE(is_within(Limit::filtered, blur.process(BufferPtr(gst_buffer_ref(frame.get()))),
                          exact_blur(input, {})))
        << "offset " << offset << ", frame " << seed;
    EXPECT_TRUE(is_within(Limit::exact, Image::from_buffer(frame.get(), input.info), input));
  }
}

TEST_P(Producers, BorrowedMemoryIsNeverWrittenAndNeverStale) {
  on_device([] {
    // Intel's runtime shares small buffers at any alignment, and copies only larger ones.
    const std::string caps = raw_caps("GRAY8", 384, 256);
    const SharedFile file;
    for (const bool read_only : {true, false}) {
      for (const size_t offset : {0, 16, 3}) {
        void* pages = mmap(nullptr, SharedFile::kSize, PROT_READ | (read_only ? 0 : PROT_WRITE),
                           MAP_SHARED, file.descriptor, 0);
        const BufferPtr frame(gst_buffer_new_wrapped_full(
            read_only ? GST_MEMORY_FLAG_READONLY : GstMemoryFlags{}, pages, SharedFile::kSize,
            offset, info_for(caps).size, nullptr, nullptr));
        const Harness blur("clblur", caps);
        expect_fresh_after_each_refill(file, offset, blur, caps, frame);
        const std::string kind = text_of(blur.element(), "device-type");
        const bool in_place = offset == 0 || (kind == "cpu" && offset == 16);
        const int copies = kind == "discrete" ? (read_only ? 4 : 1) : (in_place ? 0 : 4);
        EXPECT_EQ(count_of(blur.element(), "host-copies"), copies) << offset;
      }
    }
  });
}

TEST_P(Producers, ADescriptorUnderPlainCapsIsMapped) {
  on_device([] {
    const std::string caps = raw_caps("NV12", 64, 48);
    for (const auto make_allocator : {gst_fd_allocator_new, gst_dmabuf_allocator_new}) {
      const SharedFile file;
      const BufferPtr frame(gst_buffer_new());
      gst_buffer_append_memory(
          frame.get(),
          gst_fd_allocator_alloc(ObjectPtr<GstAllocator>(make_allocator()).get(), file.descriptor,
                                 info_for(caps).size, GST_FD_MEMORY_FLAG_NONE));
      const Harness blur("clblur", caps);
      expect_fresh_after_each_refill(file, 0, blur, caps, frame);
      EXPECT_EQ(count_of(blur.element(), "host-copies"), 4);
    }
  });
}

struct DecodedFrames {
  int in_our_memory = 0;
  int views = 0;
  int bidirectional = 0;
  GstClockTime latest = 0;
};

void watch_decoder(GstElement* decoder, DecodedFrames& frames) {
  const auto count = [](GstPad* pad, GstPadProbeInfo* probe, gpointer data) {
    auto& seen = *static_cast<DecodedFrames*>(data);
    GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(probe);
    if (GST_PAD_IS_SRC(pad)) {
      seen.in_our_memory += gst_memory_is_type(gst_buffer_peek_memory(buffer, 0), "CLMemory");
      seen.views += GST_MEMORY_IS_READONLY(gst_buffer_peek_memory(buffer, 0));
    } else {
      if (GST_BUFFER_PTS(buffer) < seen.latest) ++seen.bidirectional;
      seen.latest = std::max(seen.latest, GST_BUFFER_PTS(buffer));
    }
    return GST_PAD_PROBE_OK;
  };
  for (GList* pad = decoder->pads; pad != nullptr; pad = pad->next)
    gst_pad_add_probe(GST_PAD(pad->data), GST_PAD_PROBE_TYPE_BUFFER, count, &frames, nullptr);
}

TEST_P(Producers, ADecoderThatKeepsItsFramesMappedIsReadInPlace) {
  on_device([] {
    test_layer().inject({.longest_delay = 2ms});
    DecodedFrames frames;
    CheckedStream stream("videotestsrc num-buffers=30 horizontal-speed=3 ! " +
                         raw_caps("I420", 64, 48) +
                         " ! x264enc bframes=2 b-adapt=false threads=1 option-string=scenecut=0 ! "
                         "video/x-h264,profile=main ! avdec_h264 name=decoder max-threads=2"
                         " ! identity name=tap" +
                         kScaleAndBlur + kQueuedSink);
    watch_decoder(stream["decoder"], frames);
    EXPECT_TRUE(is_complete(stream.run(), 30));
    EXPECT_GT(frames.bidirectional, 0);
    EXPECT_EQ(frames.in_our_memory, 30);
    EXPECT_EQ(count_of(stream["scale"], "host-copies"), 0);
    // Memory that changes hands cannot be read while it is mapped, so GStreamer's own copy stays.
    const bool changes_hands =
        text_of(stream["scale"], "device-type") == "integrated" &&
        (text_of(stream["scale"], "memory-path") != "svm" || !is_on_intels_runtime());
    EXPECT_EQ(frames.views > 20, !changes_hands) << frames.views;
  });
}

TEST_P(Producers, AnyoneElsesCopyOfAMappedFrameIsARealOne) {
  on_device([] {
    const Image input = Image::noise(raw_caps("GRAY8", 64, 48));
    const BufferPtr frame = Harness("clblur", input.caps()).pooled(input);
    GstMapInfo map;
    ASSERT_TRUE(gst_buffer_map(frame.get(), &map, GST_MAP_WRITE));
    const BufferPtr copy(gst_buffer_copy(frame.get()));
    std::fill_n(map.data, map.size, 0);
    gst_buffer_unmap(frame.get(), &map);
    EXPECT_TRUE(is_within(Limit::exact, Image::from_buffer(copy.get(), input.info), input));
  });
}

TEST(NewMemory, ThatATeeShowsToTwoElementsIsStagedByBoth) {
  in_own_process(on_a_discrete_gpu(), [] {
    // Large enough for several threads to copy.
    const Image input = Image::noise(raw_caps("GRAY8", 2048, 1100));
    const Harness first("clupload", input.caps());
    const Harness second("clupload", input.caps());
    for (int frame = 0; frame < 2; ++frame) {
      const BufferPtr fresh = input.to_buffer();
      for (const Harness* branch : {&first, &second})
        EXPECT_TRUE(bytes_of(branch->push_and_pull(BufferPtr(gst_buffer_ref(fresh.get()))).get()) ==
                    bytes_of(fresh.get()));
    }
    EXPECT_EQ(count_of(first.element(), "host-copies"), 2);
    EXPECT_EQ(count_of(second.element(), "host-copies"), 2);
  });
}

}  // namespace
}  // namespace clvideo::test

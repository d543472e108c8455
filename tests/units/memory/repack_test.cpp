#include "memory/formats/repack.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include "compute/stores/stores.hpp"
#include "memory/formats/video_formats.hpp"
#include "support/image.hpp"

namespace clvideo {
namespace {

// Bytes that end where a forbidden stretch begins.
class AtAnEdge {
 public:
  explicit AtAnEdge(size_t size)
      : size_(size),
        pages_(static_cast<std::byte*>(
            mmap(nullptr, 2 * kHalf, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(pages_ + kHalf, kHalf, PROT_NONE);
  }
  ~AtAnEdge() { munmap(pages_, 2 * kHalf); }
  AtAnEdge(const AtAnEdge&) = delete;
  AtAnEdge& operator=(const AtAnEdge&) = delete;

  std::byte* data() const { return pages_ + kHalf - size_; }

 private:
  static constexpr size_t kHalf = 1 << 20;

  size_t size_;
  std::byte* pages_;
};

// Each row of each plane has a code of its own, which any depth can hold.
template <typename Visit>
void visit_samples(const Planes& planes, const Visit& visit) {
  const HostMapping store(*planes[0].store, HostAccess::write);
  for (const Plane& plane : planes) {
    const auto& [shape, offset, stride] = plane.layout;
    for (int row = 0; row < shape.rows; ++row) {
      for (size_t at = 0; at < shape.row_bytes(); ++at) {
        visit(store.data()[offset + row * stride + at],
              static_cast<std::byte>(at % bytes_of(shape.type) == 0 ? 1 + row % 3 : 0));
      }
    }
  }
}

TEST(Repacking, StaysInsideTheFrameAndGivesEveryRowBack) {
  const DevicePtr device = Device::open("auto");
  for (const GstVideoFormat format : supported_formats()) {
    if (packing_of(format) != Packing::on_host || format == GST_VIDEO_FORMAT_RGB8P) continue;
    for (const char* scan : {"interlace-mode=progressive", "interlace-mode=interleaved"}) {
      for (const int height : {2, 6, 7, 8}) {
        const std::string caps =
            test::raw_caps(gst_video_format_to_string(format), 48, height, scan);
        const GstVideoInfo info = test::info_for(caps);
        Picture picture = picture_of(info);
        picture.has_spare_chroma_row =
            picture.scan == Scan::interleaved && has_room_for_spare_chroma_row(info);
        const FrameLayout layout = FrameLayout::compact(plane_shapes(picture));
        const Planes planes = planes_in(
            make_store(device, MemoryPath::buffer, layout.size, std::make_shared<Counters>()),
            layout);
        visit_samples(planes, [](std::byte& sample, std::byte code) { sample = code; });
        const AtAnEdge packed(info.size);
        pack_frame(planes, picture, info, packed.data());

        visit_samples(planes, [](std::byte& sample, std::byte) { sample = {}; });
        const BufferPtr buffer(gst_buffer_new_wrapped_full(
            GST_MEMORY_FLAG_READONLY, packed.data(), info.size, 0, info.size, nullptr, nullptr));
        unpack_frame(buffer.get(), info, picture, planes);
        int wrong = 0;
        visit_samples(planes, [&](std::byte sample, std::byte code) { wrong += sample != code; });
        EXPECT_EQ(wrong, 0) << caps;
      }
    }
  }
}

}  // namespace
}  // namespace clvideo

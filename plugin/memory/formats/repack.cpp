#include "memory/formats/repack.hpp"

#include <bit>
#include <cstring>
#include <deque>

#include "compute/host/workers.hpp"
#include "memory/formats/buffer_layout.hpp"
#include "memory/host/host_memory.hpp"

namespace clvideo {
namespace {

// Some line functions work in whole groups of pixels, past the width that they are given.
constexpr size_t kLineSlack = 64;

// Rows are stored in the same places whatever the scan, so lines are paired with them as if it were
// progressive. The functions' interlaced pairing takes a spare chroma row for granted, and is only
// for reaching that row.
bool pairs_by_field(const Picture& picture) {
  return picture.has_spare_chroma_row;
}

// One line of AYUV or ARGB, and how the picture's components map onto it.
template <typename Sample>
class Line {
 public:
  Line(const Picture& picture, const Planes& planes)
      : picture_(picture), planes_(planes), samples_(4 * (picture.size.width + kLineSlack)) {
    // What a format without alpha or chroma is taken to have.
    for (size_t i = 0; i < samples_.size(); ++i) {
      samples_[i] = i % 4 == 0 ? Sample(~0U) : Sample(1U << (kBits - 1));
    }
  }

  Sample* data() { return samples_.data(); }

  void split_into(std::byte* store, int y) const {
    for_each_component(y, [&](const Component& component, int slot, size_t offset) {
      auto* row = reinterpret_cast<Sample*>(store + offset);
      const size_t step = size_t{4} * component.sub_x;
      const int spare_bits = kBits - component.depth;
      const Sample* line = samples_.data() + slot;
      for (size_t x = 0, count = divide_up(picture_.size.width, component.sub_x); x < count; ++x)
        row[x] = line[step * x] >> spare_bits;
    });
  }

  void join_from(const std::byte* store, int y) {
    for_each_component(y, [&](const Component& component, int slot, size_t offset) {
      const auto* row = reinterpret_cast<const Sample*>(store + offset);
      const int halvings = std::countr_zero(static_cast<unsigned>(component.sub_x));
      const int spare_bits = kBits - component.depth;
      Sample* line = samples_.data() + slot;
      for (size_t x = 0, width = picture_.size.width; x < width; ++x)
        line[4 * x] = row[x >> halvings] << spare_bits;
    });
  }

 private:
  static constexpr int kBits = 8 * sizeof(Sample);

  template <typename Visit>
  void for_each_component(int y, const Visit& visit) const {
    for (int index = 0; index < 4; ++index) {
      const auto& component = picture_.format.components.at(index);
      if (!component) continue;
      const PlaneLayout& plane = planes_[component->plane].layout;
      const int row =
          pairs_by_field(picture_) ? y / 2 / component->sub_y * 2 + y % 2 : y / component->sub_y;
      if (row < plane.shape.rows) {
        visit(*component, (index + 1) % 4, plane.offset + row * plane.stride);
      }
    }
  }

  const Picture& picture_;
  const Planes& planes_;
  std::vector<Sample> samples_;
};

template <typename Visit>
void for_each_line(const Picture& picture, const Planes& planes, const Visit& visit) {
  // Whole blocks of chroma, in either pairing.
  constexpr int band_rows = 32;
  constexpr int64_t pixels_per_thread = 1 << 16;
  const int rows = planes[0].layout.shape.rows;
  const auto threads = static_cast<int>(1 + Rect::of(picture.size).area() / pixels_per_thread);
  in_parallel(divide_up(rows, band_rows), threads, [&](int band) {
    const auto run = [&](auto line) {
      for (int y = band * band_rows; y < std::min(rows, (band + 1) * band_rows); ++y)
        visit(line, y);
    };
    if (picture.format.type == SampleType::u8) {
      run(Line<uint8_t>(picture, planes));
    } else {
      run(Line<uint16_t>(picture, planes));
    }
  });
}

GstVideoPackFlags flags_for(const Picture& picture) {
  return pairs_by_field(picture) ? GST_VIDEO_PACK_FLAG_INTERLACED : GST_VIDEO_PACK_FLAG_NONE;
}

// The bytes that the line functions may touch, as planes to be checked against the buffer.
std::vector<PlaneShape> packed_shapes(GstBuffer* buffer, const GstVideoInfo& info,
                                      const Picture& picture) {
  GstVideoInfo whole;
  gst_video_info_set_interlaced_format(&whole, info.finfo->format, info.interlace_mode,
                                       picture.size.width, picture.size.height);
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  std::vector<PlaneShape> shapes;
  for (guint plane = 0; plane < info.finfo->n_planes; ++plane) {
    const size_t end = plane + 1 < info.finfo->n_planes ? whole.offset[plane + 1] : whole.size;
    const auto bytes = static_cast<int64_t>(end - whole.offset[plane]);
    const int usual = whole.stride[plane];
    const int stride = meta != nullptr ? meta->stride[plane] : usual;
    if (GST_VIDEO_FORMAT_INFO_IS_TILED(info.finfo)) {
      // Here a stride counts tiles across and down.
      const auto tiles = [](int of) {
        return int64_t{GST_VIDEO_TILE_X_TILES(of)} * GST_VIDEO_TILE_Y_TILES(of);
      };
      const bool enough = GST_VIDEO_TILE_X_TILES(stride) >= GST_VIDEO_TILE_X_TILES(usual) &&
                          GST_VIDEO_TILE_Y_TILES(stride) >= GST_VIDEO_TILE_Y_TILES(usual);
      const int64_t needed = enough ? bytes / tiles(usual) * tiles(stride) : G_MAXINT;
      shapes.push_back({static_cast<int>(std::min<int64_t>(needed, G_MAXINT)), 1});
    } else if (GST_VIDEO_FORMAT_INFO_HAS_PALETTE(info.finfo) && plane == 1) {
      shapes.push_back({static_cast<int>(bytes), 1});
    } else {
      // Formats with a size for each pixel may have tighter rows than the default.
      const int pixel_bytes = plane == 0 ? info.finfo->pixel_stride[0] : 0;
      const int tight =
          pixel_bytes * round_up(picture.size.width, picture.format.subsampling().width);
      const bool has_pixel_size = pixel_bytes > 0 && !GST_VIDEO_FORMAT_INFO_IS_COMPLEX(info.finfo);
      shapes.push_back({has_pixel_size ? tight : usual, plane == 0
                                                            ? GST_VIDEO_INFO_FIELD_HEIGHT(&whole)
                                                            : static_cast<int>(bytes / usual)});
    }
  }
  return shapes;
}

}  // namespace

void unpack_frame(GstBuffer* buffer, const GstVideoInfo& info, const Picture& picture,
                  const Planes& planes) {
  std::deque<MappedMemory> mapped;
  std::array<gpointer, GST_VIDEO_MAX_PLANES> data{};
  std::array<gint, GST_VIDEO_MAX_PLANES> strides{};
  for (const PlanePlace& place :
       locate_planes(buffer, info, packed_shapes(buffer, info, picture))) {
    const size_t plane = mapped.size();
    data.at(plane) =
        mapped.emplace_back(memory_at(buffer, place).get()).bytes().data() + place.layout.offset;
    strides.at(plane) = static_cast<gint>(place.layout.stride);
  }
  const HostMapping store(*planes[0].store, HostAccess::write);
  for_each_line(picture, planes, [&](auto& line, int y) {
    info.finfo->unpack_func(info.finfo, flags_for(picture), line.data(), data.data(),
                            strides.data(), 0, y, picture.size.width);
    line.split_into(store.data(), y);
  });
}

void pack_frame(const Planes& planes, const Picture& picture, const GstVideoInfo& info,
                std::byte* packed) {
  std::array<gpointer, GST_VIDEO_MAX_PLANES> data{};
  for (guint plane = 0; plane < info.finfo->n_planes; ++plane)
    data.at(plane) = packed + info.offset[plane];
  gsize palette_size = 0;
  if (const void* palette = gst_video_format_get_palette(info.finfo->format, &palette_size)) {
    std::memcpy(packed + info.offset[1], palette, palette_size);
  }
  const HostMapping store(*planes[0].store, HostAccess::read);
  for_each_line(picture, planes, [&](auto& line, int y) {
    line.join_from(store.data(), y);
    info.finfo->pack_func(info.finfo, flags_for(picture), line.data(), 0, data.data(), info.stride,
                          info.chroma_site, y, picture.size.width);
  });
}

}  // namespace clvideo

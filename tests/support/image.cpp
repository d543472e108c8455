#include "support/image.hpp"

#include <random>
#include <stdexcept>

namespace clvideo::test {
namespace {

// A mapped frame, a line of AYUV or ARGB at a time.
class Lines {
 public:
  Lines(GstBuffer* buffer, GstVideoInfo info, GstMapFlags flags)
      : format_(*info.finfo),
        bits_(static_cast<int>(gst_video_format_get_info(format_.unpack_format)->depth[0])),
        woven_(info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED),
        width_(info.width),
        line_(size_t{4} * (info.width + 64), bits_ == 8 ? 0x8080 : 0x8000) {
    if (gst_video_frame_map(&frame_, &info, buffer, flags) == FALSE) {
      throw std::runtime_error("the frame cannot be mapped");
    }
  }
  ~Lines() { gst_video_frame_unmap(&frame_); }
  Lines(const Lines&) = delete;
  Lines& operator=(const Lines&) = delete;

  void read(int y, Image& image) {
    format_.unpack_func(&format_, flags(), line_.data(), frame_.data, frame_.info.stride, 0, y,
                        width_);
    for (size_t c = 0; c < image.components.size(); ++c) {
      Samples& samples = image.components[c];
      for (int x = 0; x < samples.width && row(c, y) < samples.height; ++x) {
        const size_t index = slot(c, x << format_.w_sub[c]);
        samples.at(x, row(c, y)) =
            (bits_ == 8 ? bytes()[index] : line_[index]) >> (bits_ - format_.depth[c]);
      }
    }
  }

  void write(int y, const Image& image) {
    for (size_t c = 0; c < image.components.size(); ++c) {
      const Samples& samples = image.components[c];
      for (int x = 0; x < width_; ++x) {
        const int code = static_cast<int>(
            samples.at(x >> format_.w_sub[c], std::min(row(c, y), samples.height - 1)));
        if (bits_ == 8) bytes()[slot(c, x)] = code << (8 - format_.depth[c]);
        if (bits_ == 16) line_[slot(c, x)] = code << (16 - format_.depth[c]);
      }
    }
    format_.pack_func(&format_, flags(), line_.data(), 0, frame_.data, frame_.info.stride,
                      frame_.info.chroma_site, y, width_);
  }

 private:
  GstVideoPackFlags flags() const {
    return woven_ ? GST_VIDEO_PACK_FLAG_INTERLACED : GST_VIDEO_PACK_FLAG_NONE;
  }
  int row(size_t c, int y) const {
    return woven_ ? (y / 2 >> format_.h_sub[c]) * 2 + y % 2 : y >> format_.h_sub[c];
  }
  static size_t slot(size_t component, int x) { return size_t{4} * x + (component + 1) % 4; }
  uint8_t* bytes() { return reinterpret_cast<uint8_t*>(line_.data()); }

  const GstVideoFormatInfo& format_;
  int bits_;
  bool woven_;
  int width_;
  std::vector<uint16_t> line_;
  GstVideoFrame frame_{};
};

}  // namespace

std::string raw_caps(const std::string& format, int width, int height, const std::string& more) {
  const bool alternate = more.find("alternate") != std::string::npos;
  return std::string(alternate ? "video/x-raw(format:Interlaced)" : "video/x-raw") +
         ",format=" + format + ",width=" + std::to_string(width) +
         ",height=" + std::to_string(height) + ",framerate=30/1" + (more.empty() ? "" : ",") + more;
}

GstVideoInfo info_for(const GstCaps* caps) {
  GstVideoInfo info;
  if (gst_video_info_from_caps(&info, caps) == FALSE) throw std::runtime_error("not video caps");
  // GStreamer 1.22 puts its default in place of the caps' own siting.
  const char* site = gst_structure_get_string(gst_caps_get_structure(caps, 0), "chroma-site");
  if (site != nullptr) info.chroma_site = gst_video_chroma_site_from_string(site);
  return info;
}

GstVideoInfo info_for(const std::string& caps) {
  return info_for(CapsPtr(gst_caps_from_string(caps.c_str())).get());
}

Image::Image(const GstVideoInfo& video_info) : info(video_info) {
  for (guint c = 0; c < info.finfo->n_components; ++c) {
    components.emplace_back(GST_VIDEO_INFO_COMP_WIDTH(&info, c),
                            GST_VIDEO_INFO_COMP_HEIGHT(&info, c));
  }
}

Image::Image(const std::string& caps, const Pattern& pattern) : Image(info_for(caps)) {
  for (size_t c = 0; c < components.size(); ++c) {
    for (int y = 0; y < components[c].height; ++y) {
      for (int x = 0; x < components[c].width; ++x)
        components[c].at(x, y) = pattern(static_cast<int>(c), x, y);
    }
  }
}

Image Image::noise(const std::string& caps, unsigned seed) {
  std::minstd_rand random(seed + 1);
  const GstVideoInfo info = info_for(caps);
  return {caps, [&](int component, int, int) {
            const auto codes = static_cast<int>(1U << info.finfo->depth[component]);
            return std::clamp(static_cast<int>(random() / 7 % (2UL * codes)) - codes / 2, 0,
                              codes - 1);
          }};
}

Image Image::from_buffer(GstBuffer* buffer, const GstVideoInfo& info) {
  Image image(info);
  Lines lines(buffer, info, GST_MAP_READ);
  for (int y = 0; y < image.components[0].height; ++y) lines.read(y, image);
  return image;
}

std::string Image::caps() const {
  return StringPtr(gst_caps_to_string(CapsPtr(gst_video_info_to_caps(&info)).get())).get();
}

BufferPtr Image::to_buffer() const {
  // GStreamer 1.22 aligns to 16 bytes by chance, and a CPU reads only such frames in place.
  GstAllocationParams aligned{.align = 15};
  BufferPtr buffer(gst_buffer_new_allocate(nullptr, info.size, &aligned));
  gst_buffer_memset(buffer.get(), 0, 0, info.size);
  gsize palette_size = 0;
  if (const void* palette = gst_video_format_get_palette(info.finfo->format, &palette_size)) {
    gst_buffer_fill(buffer.get(), info.offset[1], palette, palette_size);
  }
  write_to(buffer.get());
  return buffer;
}

void Image::write_to(GstBuffer* buffer) const {
  Lines lines(buffer, info, GST_MAP_WRITE);
  for (int y = 0; y < components[0].height; ++y) lines.write(y, *this);
}

}  // namespace clvideo::test

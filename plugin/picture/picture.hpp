// What a frame's samples are and where they lie in its planes.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "base/geometry.hpp"
#include "picture/sample_type.hpp"

namespace clvideo {

constexpr int kAlpha = 3;
constexpr int kMaxSide = 32767;

enum class ColorModel { gray, yuv, rgb };

struct Component {
  int plane = 0;
  int offset = 0;  // offset and step count samples
  int step = 1;
  int sub_x = 1;
  int sub_y = 1;
  int depth = 8;
  int shift = 0;

  bool operator==(const Component&) const = default;
};

struct PixelFormat {
  ColorModel model = ColorModel::gray;
  SampleType type = SampleType::u8;
  // Y, U, V or R, G, B; then alpha or, without has_alpha, padding such as the x of RGBx.
  std::array<std::optional<Component>, 4> components;
  bool has_alpha = false;

  Size subsampling() const;
  bool operator==(const PixelFormat&) const = default;
};

struct ColorSpace {
  double kr = 0.299;
  double kb = 0.114;
  bool full_range = true;

  bool operator==(const ColorSpace&) const = default;
};

enum class Scan { progressive, interleaved, top_field, bottom_field };

struct Picture {
  PixelFormat format;
  Size size;  // of the whole frame, even where the planes hold one field
  ColorSpace color;
  bool cosited_x = false;
  bool cosited_y = false;
  Scan scan = Scan::progressive;
  // Interleaved fields that share an odd number of chroma rows leave the bottom field one short, so
  // planes may have one more. Not every producer fills it: it is kept and covered, but not
  // filtered.
  bool has_spare_chroma_row = false;
  // Set if the frame is v210, whose samples lie three to a word. It is the pixel of the frame at
  // which this picture begins, and `format` describes the samples once they are unpacked.
  std::optional<Position> packed_at;

  bool is_one_field() const { return scan == Scan::top_field || scan == Scan::bottom_field; }
  // Without the spare row.
  Size samples(const Component& component) const;
  bool has_spare_row(const Component& component) const {
    return has_spare_chroma_row && component.sub_y > 1;
  }
  // The smallest block of luma pixels that holds whole samples of every component and field.
  Size alignment() const;
  bool operator==(const Picture&) const = default;
};

struct PlaneShape {
  int row_samples = 0;
  int rows = 0;
  SampleType type = SampleType::u8;
  int texel = 1;     // 2 or 4 where kernels load that many samples at once
  bool raw = false;  // not video: bits to be kept, never blended
  // Rows have no padding, so a view's channel may lie whole rows below its first.
  bool is_dense = false;

  size_t row_bytes() const { return static_cast<size_t>(row_samples) * bytes_of(type); }
  size_t texel_bytes() const { return static_cast<size_t>(texel) * bytes_of(type); }
  bool operator==(const PlaneShape&) const = default;
};

std::vector<PlaneShape> plane_shapes(const Picture& picture);

// Throws for a size past the limits that hold on every device.
void check_frame_size(Size size);

}  // namespace clvideo

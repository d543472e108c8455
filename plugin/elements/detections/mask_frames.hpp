// The cells of masks that other elements have made, which may be malformed in any way.
#pragma once

#include <gst/video/video.h>

#include <optional>
#include <vector>

#include "base/geometry.hpp"

namespace clvideo {

constexpr int64_t kMaxMaskCells = 1 << 26;

struct MaskLayout {
  GstVideoFormat format;
  Size size;
  size_t offset;
  int stride;

  static MaskLayout of(const GstVideoMeta& meta);
};

// Rows with no padding, of one or two bytes to a cell. Nothing if the mask is not grey, is short,
// or has no cells or too many.
std::optional<std::vector<uint8_t>> mask_bytes(GstBuffer* buffer, const MaskLayout& layout);

}  // namespace clvideo

// Deinterlacing for the reference, sample by sample from the manual's rules.
#pragma once

#include <span>

#include "support/image.hpp"

namespace clvideo::test {

// The rows of one parity of a picture, which is a whole frame.
struct ShownField {
  const Image* frame;
  int parity;
};

// The frame that `method` makes of the field at `index` in a stream of them.
Image exact_deinterlace(std::span<const ShownField> fields, int index, const std::string& method,
                        const GstVideoInfo& output);

}  // namespace clvideo::test

// cltensor's buffers, read with no help from the product.
#pragma once

#include <gtest/gtest.h>

#include <array>

#include "support/image.hpp"

namespace clvideo::test {

struct TensorForm {
  int width = 0;
  int height = 0;
  std::string layout = "nchw";
  std::string type = "float32";
  std::string channels = "rgb";
  std::array<double, 3> mean{0, 0, 0};
  std::array<double, 3> deviation{1, 1, 1};

  // As properties, after the element's name.
  std::string element() const;
  // The picture that the references make of an item.
  GstVideoInfo picture() const;
  size_t item_bytes() const;
  // Whether a slot holds that picture, to within so many codes beside the type's own rounding.
  testing::AssertionResult holds(const std::vector<uint8_t>& batch, int slot, const Image& exact,
                                 double codes = 0.05) const;
};

}  // namespace clvideo::test

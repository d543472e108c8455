// The exact results of masks and polygons. A coverage has a value from 0 to 1 for each pixel.
#pragma once

#include "support/reference.hpp"

namespace clvideo::test {

using Corners = std::vector<std::array<double, 2>>;

Samples coverage_of(const GstVideoInfo& frame, const Area& box);
Samples coverage_of(const GstVideoInfo& frame, const Corners& polygon);
// Of a mask with cells from 0 to 255, enlarged to `area`.
Samples coverage_of(const GstVideoInfo& frame, const Samples& mask, const Area& area);

// A sample is covered as much as the most covered of the pixels that it serves.
Image blended(const Image& under, const Image& over, const Samples& coverage);
// The blur of all that is not `kept`, with nothing of what is.
Image exact_background(const Image& input, const Samples& kept, const Blurring& blurring);

}  // namespace clvideo::test

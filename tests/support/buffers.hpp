// Buffers as producers hand them over.
#pragma once

#include "support/reference.hpp"

namespace clvideo::test {

std::vector<uint8_t> bytes_of(GstBuffer* buffer);
void add_boxes(GstBuffer* buffer, const std::vector<Area>& boxes, const char* type = "face");
BufferPtr with_boxes(const Image& image, const std::vector<Area>& boxes, const char* type = "face");
// Adds a video meta for the `stored` picture, and a crop meta.
BufferPtr cropped(BufferPtr buffer, const GstVideoInfo& stored, const Area& crop);
// Of ordinary memory. With `most` 0 it never runs out.
ObjectPtr<GstBufferPool> active_pool(const GstVideoInfo& info, unsigned most);

}  // namespace clvideo::test

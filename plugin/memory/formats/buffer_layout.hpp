// Where a frame's planes lie in a GstBuffer, trusting none of its metas.
#pragma once

#include <gst/video/video.h>

#include "picture/plane_layout.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

// The size of the picture in the buffer, which a video meta can make larger than the caps say.
Size stored_size(GstBuffer* buffer, const GstVideoInfo& info);
// The part that a crop meta selects, or else the caps' size.
Rect visible_area(GstBuffer* buffer, const GstVideoInfo& info);
// Whether someone who ignores video metas would read it right.
bool has_default_layout(GstBuffer* buffer, const GstVideoInfo& info);
bool holds_spare_chroma_row(GstBuffer* buffer, const GstVideoInfo& info);

struct PlanePlace {
  guint first_memory = 0;
  guint memories = 0;
  PlaneLayout layout;  // from the start of the first memory
};
// Throws if a plane of these shapes would reach outside the buffer.
std::vector<PlanePlace> locate_planes(GstBuffer* buffer, const GstVideoInfo& info,
                                      std::span<const PlaneShape> shapes);
// The memories that hold a plane, as one.
MiniObjectPtr<GstMemory> memory_at(GstBuffer* buffer, const PlanePlace& place);
// As locate_planes() checks them. For a format that the host packs, only a buffer with no video
// meta is checked. A surface has nothing to check until it is mapped.
void check_planes(GstBuffer* buffer, const GstVideoInfo& info, const Picture& picture);

}  // namespace clvideo

// Owning pointers to GStreamer's reference-counted things.
#pragma once

#include <gst/gst.h>

#include <memory>

namespace clvideo {

struct UnrefMiniObject {
  void operator()(void* object) const { gst_mini_object_unref(GST_MINI_OBJECT_CAST(object)); }
};
struct UnrefObject {
  void operator()(void* object) const { gst_object_unref(object); }
};
struct FreeStructure {
  void operator()(GstStructure* structure) const { gst_structure_free(structure); }
};
struct FreeBytes {
  void operator()(void* bytes) const { g_free(bytes); }
};

template <typename T>
using MiniObjectPtr = std::unique_ptr<T, UnrefMiniObject>;
template <typename T>
using ObjectPtr = std::unique_ptr<T, UnrefObject>;
using BufferPtr = MiniObjectPtr<GstBuffer>;
using CapsPtr = MiniObjectPtr<GstCaps>;
using StructurePtr = std::unique_ptr<GstStructure, FreeStructure>;
using StringPtr = std::unique_ptr<gchar, FreeBytes>;

}  // namespace clvideo

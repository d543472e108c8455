#include "memory/opencl/decoder_frames.hpp"

#include <cstring>

#include "memory/opencl/allocator.hpp"

namespace clvideo {
namespace {

GQuark home_key() {
  static const GQuark key = g_quark_from_static_string("clvideo-home");
  return key;
}

// It is not the memory's child, because a child would need the very lock that cannot be had.
GstMemory* view_of(BufferPtr buffer, GstMemoryFlags flags) {
  GstMemory* memory = gst_buffer_peek_memory(buffer.get(), 0);
  Store* store = store_of(memory).get();
  GstMemory* view =
      wrap_store(memory->allocator, StorePtr(std::shared_ptr(std::move(buffer)), store));
  gst_memory_resize(view, static_cast<gssize>(memory->offset), memory->size);
  GST_MINI_OBJECT_FLAG_SET(view, flags | kDecoderMemory);
  return view;
}

}  // namespace

void make_home_of_its_memory(GstBuffer* buffer) {
  auto* memory = GST_MINI_OBJECT_CAST(gst_buffer_get_memory(buffer, 0));
  gst_mini_object_set_qdata(memory, home_key(), buffer, nullptr);
  // The memory may be moved to another buffer, and outlive this one.
  gst_mini_object_set_qdata(GST_MINI_OBJECT_CAST(buffer), home_key(), memory, [](gpointer left) {
    gst_mini_object_set_qdata(GST_MINI_OBJECT_CAST(left), home_key(), nullptr, nullptr);
    gst_mini_object_unref(GST_MINI_OBJECT_CAST(left));
  });
}

GstMemory* copy_of_decoded_frame(GstMemory* memory) {
  auto* home =
      static_cast<GstBuffer*>(gst_mini_object_get_qdata(GST_MINI_OBJECT_CAST(memory), home_key()));
  if (home == nullptr || home->pool == nullptr || !is_mapped_for_writing(memory) ||
      GST_BUFFER_FLAG_IS_SET(home, GST_BUFFER_FLAG_TAG_MEMORY))
    return nullptr;
  Store& store = *store_of(memory);
  if (!store.is_exclusive())
    return view_of(BufferPtr(gst_buffer_ref(home)), GST_MEMORY_FLAG_READONLY);

  GstBuffer* acquired = nullptr;
  GstBufferPoolAcquireParams at_once{.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT};
  if (gst_buffer_pool_acquire_buffer(home->pool, &acquired, &at_once) != GST_FLOW_OK)
    return nullptr;
  BufferPtr spare(acquired);
  const StorePtr copy = store_of(gst_buffer_peek_memory(acquired, 0));
  std::memcpy(HostMapping(*copy, HostAccess::write).data(),
              HostMapping(store, HostAccess::read).data(), store.size());
  return view_of(std::move(spare), GstMemoryFlags{});
}

}  // namespace clvideo

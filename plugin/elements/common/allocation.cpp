#include "elements/common/allocation.hpp"

#include "memory/opencl/allocator.hpp"

namespace clvideo {
namespace {

ObjectPtr<GstBufferPool> first_pool_in(GstQuery* allocation) {
  GstBufferPool* pool = nullptr;
  if (gst_query_get_n_allocation_pools(allocation) > 0)
    gst_query_parse_nth_allocation_pool(allocation, 0, &pool, nullptr, nullptr, nullptr);
  return ObjectPtr<GstBufferPool>(pool);
}

// A meta with no tags says nothing of the picture, so it is true of any frame that we make.
bool passes_on(GType meta, const TakenMetas& takes) {
  if (meta == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)
    return takes.overlay == OverlayUse::passed;
  const gchar* const* tags = gst_meta_api_type_get_tags(meta);
  return tags == nullptr || *tags == nullptr;
}

}  // namespace

DownstreamAllocation decide_allocation(GstQuery* answer, Stream* output) {
  const auto announces = [&](GType meta) {
    return gst_query_find_allocation_meta(answer, meta, nullptr) != FALSE;
  };
  if (output != nullptr && output->memory->is_external())
    output->proposed_pool = first_pool_in(answer);
  guint held = 0;
  if (gst_query_get_n_allocation_pools(answer) > 0)
    gst_query_parse_nth_allocation_pool(answer, 0, nullptr, nullptr, &held, nullptr);
  while (gst_query_get_n_allocation_pools(answer) > 0)
    gst_query_remove_nth_allocation_pool(answer, 0);
  return {.reads_video_meta = announces(GST_VIDEO_META_API_TYPE),
          .reads_on_device = announces(device_reader_api()),
          .held_buffers = held};
}

bool propose_allocation(GstQuery* query, GstQuery* downstream, const TakenMetas& takes,
                        const std::function<std::shared_ptr<Engine>()>& engine) {
  GstCaps* caps = nullptr;
  gboolean wants_pool = FALSE;
  gst_query_parse_allocation(query, &caps, &wants_pool);
  if (caps == nullptr || !is_handled(gst_caps_get_features(caps, 0))) return false;
  const Stream offered(caps);
  engine()->offer_memory(query, offered, wants_pool != FALSE);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  if (takes.crop) gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, nullptr);
  if (packing_of(offered.info.finfo->format) != Packing::on_host)
    gst_query_add_allocation_meta(query, device_reader_api(), nullptr);
  if (takes.overlay == OverlayUse::drawn)
    gst_query_add_allocation_meta(query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr);
  for (guint i = 0; downstream != nullptr && i < gst_query_get_n_allocation_metas(downstream);
       ++i) {
    const GstStructure* params = nullptr;
    const GType meta = gst_query_parse_nth_allocation_meta(downstream, i, &params);
    if (passes_on(meta, takes)) gst_query_add_allocation_meta(query, meta, params);
  }
  return true;
}

void ask_for_more_buffers(GstQuery* query, unsigned count, unsigned frame_bytes) {
  if (gst_query_get_n_allocation_pools(query) == 0)
    gst_query_add_allocation_pool(query, nullptr, frame_bytes, 0, 0);
  for (guint i = 0; i < gst_query_get_n_allocation_pools(query); ++i) {
    GstBufferPool* offered = nullptr;
    guint size = 0;
    guint least = 0;
    guint most = 0;
    gst_query_parse_nth_allocation_pool(query, i, &offered, &size, &least, &most);
    const ObjectPtr<GstBufferPool> pool(offered);
    const bool is_too_small = most != 0 && most < least + count;
    gst_query_set_nth_allocation_pool(query, i, is_too_small ? nullptr : offered, size,
                                      least + count, is_too_small ? 0 : most);
  }
}

}  // namespace clvideo

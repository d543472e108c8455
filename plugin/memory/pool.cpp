#include "memory/pool.hpp"

#include <mutex>

#include "memory/allocator.hpp"
#include "memory/video_formats.hpp"

namespace clvideo {
namespace {

// Decides which returning buffers are surplus. Safe from any thread.
class IdleBudget {
 public:
  void configure(size_t buffer_bytes, unsigned least_buffers) {
    const std::lock_guard lock(mutex_);
    const size_t affordable = kIdleBytes / std::max<size_t>(buffer_bytes, 1);
    allowed_ = std::max<size_t>({kIdleBuffers, affordable, least_buffers});
  }

  // Allocating what was freed shows a consumer that works in batches.
  void note_allocated() {
    const std::lock_guard lock(mutex_);
    ++allocated_;
    if (trimmed_ == 0) return;
    --trimmed_;
    if (allowed_ < kLargestBatch) ++allowed_;
  }

  void note_freed() { count(allocated_, -1); }
  void note_acquired() { count(in_use_, 1); }
  void note_returned() { count(in_use_, -1); }

  bool trims_one() {
    const std::lock_guard lock(mutex_);
    if (allocated_ <= in_use_ + allowed_) return false;
    ++trimmed_;
    return true;
  }

 private:
  static constexpr size_t kIdleBuffers = 8;
  static constexpr size_t kIdleBytes = size_t{8} << 20;
  static constexpr size_t kLargestBatch = 64;

  void count(size_t& tally, int change) {
    const std::lock_guard lock(mutex_);
    tally += change;
  }

  std::mutex mutex_;
  size_t allowed_ = 0;
  size_t allocated_ = 0;
  size_t in_use_ = 0;
  size_t trimmed_ = 0;
};

struct GstClvideoBufferPool {
  GstVideoBufferPool parent;
  GstAllocator* allocator;
  IdleBudget* budget;
};
struct GstClvideoBufferPoolClass {
  GstVideoBufferPoolClass parent;
};
G_DEFINE_TYPE(GstClvideoBufferPool, gst_clvideo_buffer_pool, GST_TYPE_VIDEO_BUFFER_POOL)

GstClvideoBufferPool& own(gpointer pool) {
  return *static_cast<GstClvideoBufferPool*>(pool);
}

GstBufferPoolClass& video_pool_class() {
  return *GST_BUFFER_POOL_CLASS(gst_clvideo_buffer_pool_parent_class);
}

gboolean configure_pool(GstBufferPool* pool, GstStructure* config) {
  GstAllocationParams params;
  gst_allocation_params_init(&params);
  gst_buffer_pool_config_get_allocator(config, nullptr, &params);
  gst_buffer_pool_config_set_allocator(config, own(pool).allocator, &params);
  guint size = 0;
  guint least = 0;
  gst_buffer_pool_config_get_params(config, nullptr, &size, &least, nullptr);
  own(pool).budget->configure(size, least);
  return video_pool_class().set_config(pool, config);
}

void release_to_pool(GstBufferPool* pool, GstBuffer* buffer) {
  const StorePtr store =
      gst_buffer_n_memory(buffer) == 1 ? store_of(gst_buffer_peek_memory(buffer, 0)) : nullptr;
  // The tag makes the pool free the buffer.
  if ((store && store->is_scrapped()) || own(pool).budget->trims_one())
    GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_TAG_MEMORY);
  video_pool_class().release_buffer(pool, buffer);
}

void gst_clvideo_buffer_pool_class_init(GstClvideoBufferPoolClass* klass) {
  GstBufferPoolClass& base = *GST_BUFFER_POOL_CLASS(klass);
  base.set_config = configure_pool;
  base.release_buffer = release_to_pool;
  base.alloc_buffer = [](GstBufferPool* pool, GstBuffer** buffer, GstBufferPoolAcquireParams* how) {
    const GstFlowReturn flow = video_pool_class().alloc_buffer(pool, buffer, how);
    if (flow == GST_FLOW_OK) own(pool).budget->note_allocated();
    return flow;
  };
  base.free_buffer = [](GstBufferPool* pool, GstBuffer* buffer) {
    own(pool).budget->note_freed();
    video_pool_class().free_buffer(pool, buffer);
  };
  base.acquire_buffer = [](GstBufferPool* pool, GstBuffer** buffer,
                           GstBufferPoolAcquireParams* how) {
    const GstFlowReturn flow = video_pool_class().acquire_buffer(pool, buffer, how);
    if (flow == GST_FLOW_OK) own(pool).budget->note_acquired();
    return flow;
  };
  base.reset_buffer = [](GstBufferPool* pool, GstBuffer* buffer) {
    own(pool).budget->note_returned();
    video_pool_class().reset_buffer(pool, buffer);
  };
  G_OBJECT_CLASS(klass)->finalize = [](GObject* object) {
    const std::unique_ptr<IdleBudget> budget(own(object).budget);
    const ObjectPtr<GstAllocator> allocator(own(object).allocator);
    G_OBJECT_CLASS(gst_clvideo_buffer_pool_parent_class)->finalize(object);
  };
}

void gst_clvideo_buffer_pool_init(GstClvideoBufferPool* self) {
  self->budget = new IdleBudget;
}

}  // namespace

ObjectPtr<GstBufferPool> make_pool(GstAllocator* allocator, GstCaps* caps, size_t size,
                                   unsigned buffers) {
  ObjectPtr<GstBufferPool> pool(GST_BUFFER_POOL(
      gst_object_ref_sink(g_object_new(gst_clvideo_buffer_pool_get_type(), nullptr))));
  own(pool.get()).allocator = GST_ALLOCATOR(gst_object_ref(allocator));
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, caps, size, buffers, 0);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  // The device clears what it is first to write, but the host packs these, and skips the padding.
  if (!is_native(video_info_of(caps).finfo->format)) {
    const GstAllocationParams zeroed{.flags = GST_MEMORY_FLAG_ZERO_PADDED};
    gst_buffer_pool_config_set_allocator(config, allocator, &zeroed);
  }
  if (gst_buffer_pool_set_config(pool.get(), config) == FALSE) {
    throw Error(Failure::unsupported,
                "No buffer pool can be made for these caps. Try another format.");
  }
  return pool;
}

}  // namespace clvideo

#include "memory/opencl/pool.hpp"

#include <mutex>
#include <utility>

#include "memory/formats/video_formats.hpp"
#include "memory/opencl/allocator.hpp"
#include "memory/opencl/decoder_frames.hpp"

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

  void note_allocated() {
    const std::lock_guard lock(mutex_);
    ++allocated_;
    has_regrown_ = has_trimmed_;
  }

  void note_acquired() {
    const std::lock_guard lock(mutex_);
    if (++acquisitions_ % kMemory == 0) earlier_peak_ = std::exchange(peak_, 0);
    peak_ = std::max(peak_, ++in_use_);
  }

  void note_freed() { count_down(allocated_); }
  void note_returned() { count_down(in_use_); }

  bool trims_one() {
    const std::lock_guard lock(mutex_);
    // Allocating again what was freed shows a consumer that works in batches.
    const size_t batch = std::max(peak_, earlier_peak_);
    const bool keeps_batch = has_regrown_ && batch <= kLargestBatch && allocated_ <= batch;
    if (keeps_batch || allocated_ <= in_use_ + allowed_) return false;
    return has_trimmed_ = true;
  }

 private:
  static constexpr size_t kIdleBuffers = 8;
  static constexpr size_t kIdleBytes = size_t{8} << 20;
  static constexpr size_t kLargestBatch = 64;
  static constexpr size_t kMemory = 256;  // acquisitions, for which a peak counts

  void count_down(size_t& tally) {
    const std::lock_guard lock(mutex_);
    --tally;
  }

  std::mutex mutex_;
  size_t allowed_ = 0;
  size_t allocated_ = 0;
  size_t in_use_ = 0;
  size_t acquisitions_ = 0;
  size_t peak_ = 0;
  size_t earlier_peak_ = 0;
  bool has_trimmed_ = false;
  bool has_regrown_ = false;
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
  GstVideoAlignment padding{};
  const bool for_decoder = gst_buffer_pool_config_get_video_alignment(config, &padding) != FALSE &&
                           padding.padding_bottom > 0;
  params.flags = static_cast<GstMemoryFlags>(for_decoder ? params.flags | kDecoderMemory
                                                         : params.flags & ~kDecoderMemory);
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
    if (flow != GST_FLOW_OK) return flow;
    own(pool).budget->note_allocated();
    GstMemory* memory = gst_buffer_peek_memory(*buffer, 0);
    if (store_of(memory) && GST_MEMORY_FLAG_IS_SET(memory, kDecoderMemory))
      make_home_of_its_memory(*buffer);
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
  if (packing_of(video_info_of(caps).finfo->format) == Packing::on_host) {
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

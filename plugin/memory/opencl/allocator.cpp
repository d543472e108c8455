#include "memory/opencl/allocator.hpp"

#include <cstring>

#include "compute/stores/stores.hpp"
#include "memory/opencl/decoder_frames.hpp"

namespace clvideo {
namespace {

// clSVMAlloc refuses more.
constexpr size_t kLargestAlignment = 128;

struct StoreMemory : GstMemory {
  StorePtr store;
  std::atomic<int> write_maps = 0;
};

struct GstClvideoAllocator {
  GstAllocator parent;
  AllocatorSettings* settings;
};
struct GstClvideoAllocatorClass {
  GstAllocatorClass parent;
};
G_DEFINE_TYPE(GstClvideoAllocator, gst_clvideo_allocator, GST_TYPE_ALLOCATOR)

const AllocatorSettings& settings_of(GstAllocator* allocator) {
  return *reinterpret_cast<GstClvideoAllocator*>(allocator)->settings;
}

gpointer map_store(GstMemory* memory, GstMapFlags flags) {
  const HostAccess access = (flags & GST_MAP_WRITE) != 0 ? HostAccess::write : HostAccess::read;
  Store& store = *static_cast<StoreMemory*>(memory)->store;
  Reporter& reporter = *settings_of(memory->allocator).reporter;
  return reporter.guard<gpointer>(nullptr, [&] {
    try {
      return store.map(access);
    } catch (...) {
      // Sources such as videotestsrc write without looking at whether their map succeeded.
      const Error error = current_error();
      if ((flags & GST_MAP_READ) != 0 || error.failure() == Failure::settings) throw;
      reporter.post(error);
      return store.map_scrap();
    }
  });
}

gpointer map_memory(GstMemory* memory, GstMapInfo* info, gsize /*size*/) {
  gpointer data = map_store(memory, info->flags);
  if (data != nullptr && (info->flags & GST_MAP_WRITE) != 0)
    ++static_cast<StoreMemory*>(memory)->write_maps;
  return data;
}

void unmap_memory(GstMemory* memory, GstMapInfo* info) {
  auto& own = *static_cast<StoreMemory*>(memory);
  if ((info->flags & GST_MAP_WRITE) != 0) --own.write_maps;
  own.store->unmap();
}

GstMemory* share_memory(GstMemory* memory, gssize offset, gssize size) {
  return settings_of(memory->allocator).reporter->guard<GstMemory*>(nullptr, [&] {
    auto* part = new StoreMemory{{}, store_of(memory)};
    gst_memory_init(part, GST_MEMORY_FLAG_READONLY, memory->allocator,
                    memory->parent != nullptr ? memory->parent : memory, memory->maxsize,
                    memory->align, memory->offset + offset,
                    size < 0 ? memory->size - offset : size);
    return part;
  });
}

// To ordinary memory: whoever copies a frame is about to write it on the host, frame after frame.
GstMemory* plain_copy(GstMemory* memory, gssize offset, gssize size) {
  // Not by a map of the memory, which fails while someone has it for writing alone.
  const HostMapping from(*store_of(memory), HostAccess::read);
  const gsize bytes = size < 0 ? memory->size - std::min<gsize>(offset, memory->size) : size;
  GstAllocationParams params{.align = memory->align};
  GstMemory* copy = gst_allocator_alloc(nullptr, bytes, &params);
  if (GstMapInfo to; copy != nullptr && gst_memory_map(copy, &to, GST_MAP_WRITE) != FALSE) {
    std::memcpy(to.data, from.data() + memory->offset + offset, bytes);
    gst_memory_unmap(copy, &to);
  }
  return copy;
}

GstMemory* copy_memory(GstMemory* memory, gssize offset, gssize size) {
  return settings_of(memory->allocator).reporter->guard<GstMemory*>(nullptr, [&] {
    GstMemory* decoded = offset == 0 && size < 0 ? copy_of_decoded_frame(memory) : nullptr;
    return decoded != nullptr ? decoded : plain_copy(memory, offset, size);
  });
}

GstMemory* allocate(GstAllocator* allocator, gsize size, GstAllocationParams* params) {
  const size_t total = params->prefix + size + params->padding;
  if (params->align >= kLargestAlignment || total == 0)
    return gst_allocator_alloc(nullptr, size, params);
  const AllocatorSettings& settings = settings_of(allocator);
  return settings.reporter->guard<GstMemory*>(nullptr, [&] {
    StorePtr store;
    if ((params->flags & kDecoderMemory) != 0)
      store = make_store_to_keep_mapped(settings.device, settings.path, total);
    if (!store)
      store = make_store(settings.device, settings.path, total, settings.counters, settings.demand);
    if ((params->flags & (GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED)) != 0) {
      std::memset(HostMapping(*store, HostAccess::write).data(), 0, total);
    }
    auto* memory = new StoreMemory{{}, std::move(store)};
    gst_memory_init(memory, params->flags, allocator, nullptr, total, params->align, params->prefix,
                    size);
    return memory;
  });
}

void gst_clvideo_allocator_class_init(GstClvideoAllocatorClass* klass) {
  klass->parent.alloc = allocate;
  klass->parent.free = [](GstAllocator*, GstMemory* memory) {
    delete static_cast<StoreMemory*>(memory);
  };
  G_OBJECT_CLASS(klass)->finalize = [](GObject* object) {
    delete reinterpret_cast<GstClvideoAllocator*>(object)->settings;
    G_OBJECT_CLASS(gst_clvideo_allocator_parent_class)->finalize(object);
  };
}

void gst_clvideo_allocator_init(GstClvideoAllocator* self) {
  self->parent.mem_type = "CLMemory";
  self->parent.mem_map_full = map_memory;
  self->parent.mem_unmap_full = unmap_memory;
  self->parent.mem_share = share_memory;
  self->parent.mem_copy = copy_memory;
}

}  // namespace

ObjectPtr<GstAllocator> make_allocator(AllocatorSettings settings) {
  auto* self =
      static_cast<GstClvideoAllocator*>(g_object_new(gst_clvideo_allocator_get_type(), nullptr));
  ObjectPtr<GstAllocator> allocator(GST_ALLOCATOR(gst_object_ref_sink(self)));
  self->settings = new AllocatorSettings(std::move(settings));
  return allocator;
}

GstMemory* wrap_store(GstAllocator* allocator, StorePtr store) {
  const size_t size = store->size();
  auto* memory = new StoreMemory{{}, std::move(store)};
  gst_memory_init(memory, GstMemoryFlags{}, allocator, nullptr, size, 0, 0, size);
  return memory;
}

StorePtr store_of(GstMemory* memory) {
  const bool ours =
      G_TYPE_CHECK_INSTANCE_TYPE(memory->allocator, gst_clvideo_allocator_get_type()) != FALSE;
  return ours ? static_cast<StoreMemory*>(memory)->store : nullptr;
}

bool is_mapped_for_writing(GstMemory* memory) {
  return static_cast<StoreMemory*>(memory)->write_maps > 0;
}

GType device_reader_api() {
  static std::array<const gchar*, 2> tags{GST_META_TAG_MEMORY_STR, nullptr};
  static const GType api = gst_meta_api_type_register("GstClvideoDeviceReaderAPI", tags.data());
  return api;
}

}  // namespace clvideo

#include "memory/memory_kinds.hpp"

#include "gst/clvideo/clvideo.h"
#include "memory/cuda/cuda_memory.hpp"
#include "memory/host/host_memory.hpp"
#include "memory/opencl/allocator.hpp"
#include "memory/opencl/pool.hpp"

namespace clvideo {
namespace {

// Stores can be mapped, and downloads to anyone else's memory run at a fifth of the speed. So even
// plain caps get a pool of them.
class KindWithOurPool : public MemoryKind {
 public:
  using MemoryKind::MemoryKind;

  ObjectPtr<GstBufferPool> make_pool(Importer& user, const PoolRequest& request) const override {
    return clvideo::make_pool(user.allocator, request.caps, request.size, request.buffers);
  }
};

class SystemMemory final : public KindWithOurPool {
 public:
  SystemMemory() : KindWithOurPool({.feature = GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY}) {}

  std::optional<ImportedMemory> acquire(GstMemory* memory, Importer& importer,
                                        HostAccess access) const override {
    return import_host_memory(memory, importer, access);
  }
};

class OpenClMemory final : public KindWithOurPool {
 public:
  OpenClMemory()
      : KindWithOurPool({.feature = GST_CAPS_FEATURE_MEMORY_CL_MEMORY, .is_on_device = true}) {}

  std::optional<ImportedMemory> acquire(GstMemory* memory, Importer& /*importer*/,
                                        HostAccess /*access*/) const override {
    StorePtr store = store_of(memory);
    if (!store) return std::nullopt;
    return ImportedMemory{std::move(store), memory->offset};
  }
};

}  // namespace

// They are never destroyed, because a pipeline may still be running when the process exits.
std::span<const std::reference_wrapper<const MemoryKind>> memory_kinds() {
  static const auto& kinds = *new std::vector<std::reference_wrapper<const MemoryKind>>{
      *new SystemMemory,
      *new OpenClMemory,
#ifdef CLVIDEO_HAS_CUDA
      *make_cuda_memory_kind().release(),
#endif
  };
  return kinds;
}

const MemoryKind& system_memory() {
  return memory_kinds()[0];
}

const MemoryKind& opencl_memory() {
  return memory_kinds()[1];
}

const MemoryKind* memory_kind_of(const GstCapsFeatures* features) {
  if (gst_caps_features_is_any(features) != FALSE) return nullptr;
  for (guint i = 0; i < gst_caps_features_get_size(features); ++i) {
    const std::string_view name = gst_caps_features_get_nth(features, i);
    if (!name.starts_with("memory:")) continue;
    for (const MemoryKind& kind : memory_kinds()) {
      if (name == kind.feature()) return &kind;
    }
    return nullptr;
  }
  return &system_memory();
}

std::optional<PciAddress> gpu_of_neighbours(GstElement* element) {
  for (const MemoryKind& kind : memory_kinds()) {
    if (const std::optional<PciAddress> gpu = kind.gpu_of_neighbours(element)) return gpu;
  }
  return std::nullopt;
}

ImportedMemory import_memory(GstMemory* memory, Importer& importer, HostAccess access) {
  // System memory comes last, because every other kind can be mapped too.
  for (auto kind = memory_kinds().rbegin(); kind != memory_kinds().rend(); ++kind) {
    if (auto imported = kind->get().acquire(memory, importer, access)) return *std::move(imported);
  }
  return {};
}

}  // namespace clvideo

#include "memory/memory_kinds.hpp"

#include "gst/clvideo/clvideo.h"
#include "memory/allocator.hpp"
#include "memory/host_memory.hpp"
#include "memory/pool.hpp"

namespace clvideo {
namespace {

std::optional<ImportedMemory> import_store(GstMemory* memory, const Importer& /*importer*/) {
  StorePtr store = store_of(memory);
  if (!store) return std::nullopt;
  return ImportedMemory{std::move(store), memory->offset};
}

// Stores can be mapped, and downloads to anyone else's memory run at a fifth of the speed.
ObjectPtr<GstBufferPool> pool_of_stores(const Importer& user, GstCaps* caps, size_t size,
                                        unsigned buffers) {
  return make_pool(user.allocator, caps, size, buffers);
}

constexpr std::array kMemoryKinds{
    MemoryKind{GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY, false, import_host_memory, pool_of_stores},
    MemoryKind{GST_CAPS_FEATURE_MEMORY_CL_MEMORY, true, import_store, pool_of_stores},
};

}  // namespace

std::span<const MemoryKind> memory_kinds() {
  return kMemoryKinds;
}

const MemoryKind& system_memory() {
  return kMemoryKinds[0];
}

const MemoryKind& opencl_memory() {
  return kMemoryKinds[1];
}

const MemoryKind* memory_kind_of(const GstCapsFeatures* features) {
  if (gst_caps_features_is_any(features) != FALSE) return nullptr;
  for (guint i = 0; i < gst_caps_features_get_size(features); ++i) {
    const std::string_view name = gst_caps_features_get_nth(features, i);
    if (!name.starts_with("memory:")) continue;
    const auto* kind = std::ranges::find(kMemoryKinds, name, &MemoryKind::feature);
    return kind != kMemoryKinds.end() ? kind : nullptr;
  }
  return &system_memory();
}

ImportedMemory import_memory(GstMemory* memory, const Importer& importer) {
  std::optional<ImportedMemory> imported;
  for (auto kind = kMemoryKinds.rbegin(); !imported; ++kind)
    imported = kind->import(memory, importer);
  return *std::move(imported);
}

}  // namespace clvideo

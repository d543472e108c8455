#include "memory/memory_kinds.hpp"

#include "gst/clvideo/clvideo.h"
#include "memory/allocator.hpp"
#include "memory/cuda/cuda_memory.hpp"
#include "memory/host_memory.hpp"
#include "memory/pool.hpp"

namespace clvideo {
namespace {

std::optional<ImportedMemory> import_store(GstMemory* memory, Importer& /*importer*/,
                                           HostAccess /*access*/) {
  StorePtr store = store_of(memory);
  if (!store) return std::nullopt;
  return ImportedMemory{std::move(store), memory->offset};
}

// Stores can be mapped, and downloads to anyone else's memory run at a fifth of the speed.
ObjectPtr<GstBufferPool> pool_of_stores(Importer& user, const PoolRequest& request) {
  return make_pool(user.allocator, request.caps, request.size, request.buffers);
}

constexpr std::array kMemoryKinds{
    MemoryKind{.feature = GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY,
               .import = import_host_memory,
               .make_pool = pool_of_stores},
    MemoryKind{.feature = GST_CAPS_FEATURE_MEMORY_CL_MEMORY,
               .is_on_device = true,
               .import = import_store,
               .make_pool = pool_of_stores},
#ifdef CLVIDEO_HAS_CUDA
    MemoryKind{.feature = "memory:CUDAMemory",
               .is_on_device = true,
               .is_external = true,
               .formats =
                   "NV12 NV21 I420 YV12 Y42B Y444 YUY2 UYVY VUYA P010_10LE P012_LE P016_LE "
                   "I420_10LE I420_12LE I422_10LE I422_12LE Y444_10LE Y444_12LE Y444_16LE RGBA "
                   "BGRA ARGB ABGR RGBx BGRx RGB BGR RGBP BGRP GBR GBRA GBR_10LE GBR_12LE GBR_16LE",
               .import = import_cuda_memory,
               .make_pool = make_cuda_pool},
#endif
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

ImportedMemory import_memory(GstMemory* memory, Importer& importer, HostAccess access) {
  for (auto kind = kMemoryKinds.rbegin(); kind != kMemoryKinds.rend(); ++kind) {
    if (auto imported = kind->import(memory, importer, access)) return *std::move(imported);
  }
  return {};
}

}  // namespace clvideo

// GStreamer's CUDA memory. Without the `cuda` option only pipeline_gpu() is there, and finds
// nothing.
#pragma once

#include "memory/memory_kinds.hpp"

namespace clvideo {

#ifdef CLVIDEO_HAS_CUDA

std::optional<ImportedMemory> import_cuda_memory(GstMemory* memory, Importer& importer,
                                                 HostAccess access);
ObjectPtr<GstBufferPool> make_cuda_pool(Importer& user, const PoolRequest& request);

// The GPU that the CUDA elements round `element` use. With none, it does not load CUDA.
std::optional<PciAddress> pipeline_gpu(GstElement* element);

#else

inline std::optional<PciAddress> pipeline_gpu(GstElement* /*element*/) {
  return std::nullopt;
}

#endif

}  // namespace clvideo

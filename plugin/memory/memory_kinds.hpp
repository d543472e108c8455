// The kinds of memory that the elements take and give.
#pragma once

#include <gst/video/video.h>

#include <optional>
#include <span>

#include "compute/stores/store.hpp"
#include "memory/holders.hpp"

namespace clvideo {

// Who wants to use a memory, and how.
struct Importer {
  DevicePtr device;
  MemoryPath path = MemoryPath::buffer;
  GstAllocator* allocator = nullptr;  // its own, which also tells it from other importers
};

struct ImportedMemory {
  StorePtr store;
  size_t offset = 0;                // of the memory's first byte
  const std::byte* host = nullptr;  // for a staging copy, if there is no store or it will not serve
  // Set if the memory's owner knows nothing of fences. It has to last until the device is done.
  std::shared_ptr<void> loan;
};

struct MemoryKind {
  const char* feature;
  bool is_on_device;  // and so holds only formats that kernels read
  // Empty for memory of another kind.
  std::optional<ImportedMemory> (*import)(GstMemory* memory, const Importer& importer);
  ObjectPtr<GstBufferPool> (*make_pool)(const Importer& user, GstCaps* caps, size_t size,
                                        unsigned buffers);
};

// In the order of caps, which begins with system memory.
std::span<const MemoryKind> memory_kinds();
const MemoryKind& system_memory();
const MemoryKind& opencl_memory();
// Null if the features name a memory that is not in the table.
const MemoryKind* memory_kind_of(const GstCapsFeatures* features);

// By what the memory is, whatever the caps say. Any that can be mapped counts as system memory.
ImportedMemory import_memory(GstMemory* memory, const Importer& importer);

}  // namespace clvideo

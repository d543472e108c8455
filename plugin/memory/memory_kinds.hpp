// The kinds of memory that the elements take and give.
#pragma once

#include <gst/video/video.h>

#include <functional>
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
  GstElement* element = nullptr;
  // For frames whose own memory cannot be shared.
  std::shared_ptr<void> input_staging;
  std::shared_ptr<void> output_staging;
};

struct ImportedMemory {
  StorePtr store;
  size_t offset = 0;                // of the memory's first byte
  const std::byte* host = nullptr;  // for a staging copy, if there is no store or it will not serve
  // Set if the memory's owner knows nothing of fences. It has to last until the device is done.
  std::shared_ptr<void> loan;
  bool is_external = false;
  // Set if the store only stands in for the memory. It hands over what the device has written.
  std::function<void()> deliver;
};

struct PoolRequest {
  GstCaps* caps = nullptr;
  size_t size = 0;
  unsigned buffers = 0;
  GstBufferPool* proposed = nullptr;  // by downstream, if the pool is for the output
};

struct MemoryKind {
  const char* feature;
  bool is_on_device;         // and so holds only formats that kernels read
  bool is_external;          // another API's, whose users wait for no fence of ours
  std::string_view formats;  // if it holds fewer still
  // Empty for memory of another kind, or that the device cannot share.
  std::optional<ImportedMemory> (*import)(GstMemory* memory, Importer& importer, HostAccess access);
  ObjectPtr<GstBufferPool> (*make_pool)(Importer& user, const PoolRequest& request);
};

// In the order of caps, which begins with system memory.
std::span<const MemoryKind> memory_kinds();
const MemoryKind& system_memory();
const MemoryKind& opencl_memory();
// Null if the features name a memory that is not in the table.
const MemoryKind* memory_kind_of(const GstCapsFeatures* features);

// By what the memory is, whatever the caps say. For reading, any that can be mapped counts as
// system memory. For writing, the result may have no store.
ImportedMemory import_memory(GstMemory* memory, Importer& importer, HostAccess access);

}  // namespace clvideo

// Stores as GstMemory.
#pragma once

#include <gst/video/video.h>

#include "compute/stores/host_demand.hpp"
#include "compute/stores/store.hpp"
#include "pipeline/holders.hpp"
#include "pipeline/reporter.hpp"

namespace clvideo {

struct AllocatorSettings {
  DevicePtr device;
  MemoryPath path = MemoryPath::buffer;
  std::shared_ptr<Counters> counters;
  std::shared_ptr<Reporter> reporter;  // told when an allocation or a map fails
  std::shared_ptr<HostDemand> demand;
};

ObjectPtr<GstAllocator> make_allocator(AllocatorSettings settings);
GstMemory* wrap_store(GstAllocator* allocator, StorePtr store);
// Null unless the memory is ours. It starts memory->offset bytes into the store.
StorePtr store_of(GstMemory* memory);
// For our own memory.
bool is_mapped_for_writing(GstMemory* memory);

// In an allocation query, says that the consumer reads frames on the device. It is tagged as a
// memory meta, so only elements that forward buffers untouched let it through.
GType device_reader_api();

}  // namespace clvideo

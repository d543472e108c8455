// Frames in someone else's memory that the host can map.
#pragma once

#include "memory/memory_kinds.hpp"

namespace clvideo {

// Keeps a memory mapped for reading.
class MappedMemory {
 public:
  explicit MappedMemory(GstMemory* memory);
  ~MappedMemory() { gst_memory_unmap(memory_.get(), &info_); }
  MappedMemory(const MappedMemory&) = delete;
  MappedMemory& operator=(const MappedMemory&) = delete;

  GstMemory* memory() const { return memory_.get(); }
  std::span<std::byte> bytes() const {
    return {reinterpret_cast<std::byte*>(info_.data), info_.size};
  }

 private:
  GstMapInfo info_{};
  MiniObjectPtr<GstMemory> memory_;
};

// Empty only for writing. It has a store where the device can do without a staging copy.
std::optional<ImportedMemory> import_host_memory(GstMemory* memory, Importer& importer,
                                                 HostAccess access);

}  // namespace clvideo

#pragma once

#include <vector>

#include "engine/stream.hpp"

namespace clvideo {

// An element's own pools: one for each stream that it writes, for as long as that stream lives.
class OutputPools {
 public:
  BufferPtr acquire(const MemoryKind& memory, const Stream& output, Importer& user,
                    unsigned buffers);

 private:
  struct Deactivate {
    void operator()(GstBufferPool* pool) const;
  };
  struct Entry {
    const MemoryKind* memory;
    std::weak_ptr<GstCaps> caps;
    std::shared_ptr<GstBufferPool> proposed;
    std::unique_ptr<GstBufferPool, Deactivate> pool;
  };

  std::vector<Entry> entries_;
};

}  // namespace clvideo

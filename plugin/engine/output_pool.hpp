#pragma once

#include "engine/stream.hpp"

namespace clvideo {

// An element's own pool of one kind of memory, made anew when its output changes.
class OutputPool {
 public:
  BufferPtr acquire(const MemoryKind& memory, const Stream& output, Importer& user,
                    unsigned buffers);

 private:
  struct Deactivate {
    void operator()(GstBufferPool* pool) const;
  };

  std::unique_ptr<GstBufferPool, Deactivate> pool_;
  std::shared_ptr<GstCaps> caps_;
  std::shared_ptr<GstBufferPool> proposed_;
};

}  // namespace clvideo

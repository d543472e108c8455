#pragma once

#include "compute/planes.hpp"
#include "memory/memory_kinds.hpp"

namespace clvideo {

// A buffer's planes where an executor can take them, for as long as this lives.
class ImportedFrame {
 public:
  // Throws if a plane of these shapes would reach outside the buffer.
  ImportedFrame(GstBuffer* buffer, const GstVideoInfo& info, std::span<const PlaneShape> shapes,
                Importer& importer, HostAccess access);

  const Planes& planes() const { return planes_; }
  // Whether this has to last until the device is done. Our own memory keeps a fence instead.
  bool is_borrowed() const { return !loans_.empty(); }
  // Whether it is in external memory, and gets to the device without the host.
  bool is_external() const { return is_external_; }
  // Gives a frame that the device has finished writing to the owner of its memory.
  void release() const;
  // Whether the buffer's pool makes another when it runs out, so that nobody waits for this one.
  bool is_from_endless_pool() const;

 private:
  BufferPtr buffer_;
  std::vector<std::shared_ptr<void>> loans_;
  std::vector<std::function<void()>> releases_;
  Planes planes_;
  bool is_external_ = true;
};

}  // namespace clvideo

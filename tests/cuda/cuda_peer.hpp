// What a CUDA element beside ours does, by hand.
#pragma once

#define GST_USE_UNSTABLE_API
#include <gst/cuda/gstcuda.h>

#include "robustness/scene.hpp"
#include "support/harness.hpp"

namespace clvideo::test {

std::string in_cuda(const std::string& caps);
// NVIDIA's drivers where the machine has them; else PoCL in this pose, beside the mock of CUDA.
Environment with_cuda(const std::string& pose = "discrete,external");

class CudaPeer {
 public:
  explicit CudaPeer(unsigned gpu = 0);

  // Answers the harness's context queries, from both sides.
  void join(const Harness& harness) const;
  // A pool on this peer's stream, whose memory cannot be exported.
  ObjectPtr<GstBufferPool> own_pool(const std::string& caps) const;
  // The element's, set to this peer's stream, as a decoder would.
  ObjectPtr<GstBufferPool> offered_pool(const Harness& harness) const;
  // Starts to copy one frame over another of its layout, and does not wait.
  void start_copy(GstBuffer* from, GstBuffer* to) const;

 private:
  ObjectPtr<GstBufferPool> activated(GstBufferPool* pool, GstCaps* caps) const;

  ObjectPtr<GstCudaContext> context_;
  MiniObjectPtr<GstCudaStream> stream_;
};

// Written on the host. Its upload starts, on the pool's stream, when someone maps it for CUDA.
BufferPtr frame_from(GstBufferPool* pool, const Image& image);

}  // namespace clvideo::test

// The pipeline's GstCudaContext, and whether it is on an OpenCL device's GPU.
#pragma once

#define GST_USE_UNSTABLE_API
#include <gst/cuda/gstcuda.h>

#include "compute/device/device.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

using CudaContextPtr = ObjectPtr<GstCudaContext>;

// The GPU that the CUDA elements round `element` use. With none, it does not load CUDA.
std::optional<PciAddress> pipeline_gpu(GstElement* element);

// The pipeline's, or else a new one, on the device's GPU if CUDA has that. Throws if there is no
// CUDA.
CudaContextPtr find_or_make_cuda_context(GstElement* element, const Device& device);
// That of the first GPU, which PyTorch and the CUDA runtime use. A frame is then not written again
// until the work on their default stream has ended. Throws if there is no CUDA.
void use_primary_context(GstElement* pipeline);
bool can_share(GstCudaContext* context, const Device& device);

// Makes a context the thread's own while it lives.
class CurrentCudaContext {
 public:
  explicit CurrentCudaContext(GstCudaContext* context);
  ~CurrentCudaContext() { gst_cuda_context_pop(nullptr); }
  CurrentCudaContext(const CurrentCudaContext&) = delete;
  CurrentCudaContext& operator=(const CurrentCudaContext&) = delete;
};

// Sleeps until all that is on the stream has run. cuStreamSynchronize() would spin on a core.
// The null stream stands for every stream that GStreamer made on the context.
void wait_for_stream(GstCudaContext* context, CUstream stream);

void check_cuda(CUresult result, const char* call);

}  // namespace clvideo

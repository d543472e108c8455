#include "memory/cuda/cuda_context.hpp"

#include <dlfcn.h>

#include "base/text.hpp"
#include "pipeline/context.hpp"

namespace clvideo {
namespace {

CudaContextPtr cuda_context_in(const MiniObjectPtr<GstContext>& shared) {
  GstCudaContext* context = nullptr;
  if (shared) {
    gst_structure_get(gst_context_get_structure(shared.get()), GST_CUDA_CONTEXT_TYPE,
                      GST_TYPE_CUDA_CONTEXT, &context, nullptr);
  }
  return CudaContextPtr(context);
}

CudaContextPtr cuda_context_set_on(GstElement* element) {
  return cuda_context_in(
      MiniObjectPtr<GstContext>(gst_element_get_context(element, GST_CUDA_CONTEXT_TYPE)));
}

CudaContextPtr known_cuda_context(GstElement* element) {
  CudaContextPtr context = cuda_context_in(ask_neighbours(element, GST_CUDA_CONTEXT_TYPE));
  return context ? std::move(context) : cuda_context_set_on(element);
}

std::optional<PciAddress> address_of(int ordinal) {
  CUdevice gpu = 0;
  PciAddress address;
  const auto read = [&](CUdevice_attribute attribute, int& value) {
    return CuDeviceGetAttribute(&value, attribute, gpu) == CUDA_SUCCESS;
  };
  const bool known = CuDeviceGet(&gpu, ordinal) == CUDA_SUCCESS &&
                     read(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, address.domain) &&
                     read(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, address.bus) &&
                     read(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, address.device);
  return known ? std::optional(address) : std::nullopt;
}

std::optional<PciAddress> address_of(GstCudaContext* context) {
  guint ordinal = 0;
  g_object_get(context, "cuda-device-id", &ordinal, nullptr);
  return address_of(static_cast<int>(ordinal));
}

CudaContextPtr make_cuda_context(const Device& device) {
  int count = 0;
  if (gst_cuda_load_library() == FALSE || CuInit(0) != CUDA_SUCCESS) return nullptr;
  CuDeviceGetCount(&count);
  int ordinal = std::max(count - 1, 0);
  while (ordinal > 0 && address_of(ordinal) != device.info().pci_address) --ordinal;
  return CudaContextPtr(gst_cuda_context_new(ordinal));
}

}  // namespace

std::optional<PciAddress> pipeline_gpu(GstElement* element) {
  const CudaContextPtr context = known_cuda_context(element);
  return context ? address_of(context.get()) : std::nullopt;
}

CudaContextPtr find_or_make_cuda_context(GstElement* element, const Device& device) {
  if (CudaContextPtr context = known_cuda_context(element)) return context;
  gst_element_post_message(
      element, gst_message_new_need_context(GST_OBJECT(element), GST_CUDA_CONTEXT_TYPE));
  if (CudaContextPtr context = cuda_context_set_on(element)) return context;

  CudaContextPtr context = make_cuda_context(device);
  if (!context) {
    throw Error(Failure::no_device,
                "The caps ask for memory:CUDAMemory, and CUDA has no GPU here. Install NVIDIA's "
                "driver, or take that feature out of the caps.");
  }
  GstContext* shared = gst_context_new_cuda_context(context.get());
  gst_element_set_context(element, shared);
  gst_element_post_message(element, gst_message_new_have_context(GST_OBJECT(element), shared));
  return context;
}

void use_primary_context(GstElement* pipeline) {
  // It is retained for good, because frames may outlive every pipeline.
  static GstCudaContext* const primary = []() -> GstCudaContext* {
    if (gst_cuda_load_library() == FALSE || CuInit(0) != CUDA_SUCCESS) return nullptr;
    // GStreamer's loader does not look this one up.
    const auto retain = reinterpret_cast<CUresult (*)(CUcontext*, CUdevice)>(
        dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuDevicePrimaryCtxRetain"));
    CUdevice gpu = 0;
    CUcontext handle = nullptr;
    if (retain == nullptr || CuDeviceGet(&gpu, 0) != CUDA_SUCCESS ||
        retain(&handle, gpu) != CUDA_SUCCESS)
      return nullptr;
    return gst_cuda_context_new_wrapped(handle, gpu);
  }();
  if (primary == nullptr)
    throw Error(Failure::no_device,
                "CUDA has no GPU here. Install NVIDIA's driver, or do without device=cuda.");
  gst_element_set_context(pipeline,
                          MiniObjectPtr<GstContext>(gst_context_new_cuda_context(primary)).get());
}

bool can_share(GstCudaContext* context, const Device& device) {
  gboolean exports = FALSE;
  gboolean maps = FALSE;
  g_object_get(context, "os-handle", &exports, "virtual-memory", &maps, nullptr);
  return exports != FALSE && maps != FALSE && device.imports_from(address_of(context));
}

CurrentCudaContext::CurrentCudaContext(GstCudaContext* context) {
  if (gst_cuda_context_push(context) == FALSE)
    check_cuda(CUDA_ERROR_INVALID_CONTEXT, "cuCtxPushCurrent");
}

void wait_for_stream(GstCudaContext* context, CUstream stream) {
  const CurrentCudaContext current(context);
  CUevent made = nullptr;
  check_cuda(CuEventCreate(&made, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING),
             "cuEventCreate");
  const std::unique_ptr<CUevent_st, decltype(&CuEventDestroy)> event(made, CuEventDestroy);
  check_cuda(CuEventRecord(made, stream), "cuEventRecord");
  check_cuda(CuEventSynchronize(made), "cuEventSynchronize");
}

void check_cuda(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  throw Error(Failure::device, text("CUDA failed (", call, " gave ", static_cast<int>(result),
                                    "). Restart the process; if it fails again, put cudadownload "
                                    "before the element, or cudaupload after it."));
}

}  // namespace clvideo

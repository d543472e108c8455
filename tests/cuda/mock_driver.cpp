// Stands in for libcuda.so.1 under GStreamer's own libgstcuda: two GPUs whose memory is the host's.
// Streams run nothing until they are waited for, so a missing wait shows as stale pixels.
#include <cuda.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "layer/control.hpp"

// The names that libgstcuda looks up, whichever version of them the toolkit's header prefers.
#define MOCK(name, parameters)                                                              \
  extern "C" [[gnu::visibility("default")]] CUresult mock_##name parameters __asm__(#name); \
  CUresult mock_##name parameters

namespace {

constexpr size_t kGranule = size_t{2} << 20;

struct Streams {
  std::mutex mutex;
  std::map<CUstream, std::vector<std::function<void()>>> work;
};

Streams& streams() {
  static auto& all = *new Streams;
  return all;
}

CUresult enqueue(CUstream stream, std::function<void()> work) {
  const std::lock_guard lock(streams().mutex);
  streams().work[stream].push_back(std::move(work));
  return CUDA_SUCCESS;
}

CUresult finish(const std::function<bool(CUstream)>& is_wanted) {
  const std::lock_guard lock(streams().mutex);
  for (auto& [stream, queue] : streams().work) {
    if (!is_wanted(stream)) continue;
    for (const auto& work : queue) work();
    queue.clear();
  }
  return CUDA_SUCCESS;
}

CUresult finish_all() {
  return finish([](CUstream) { return true; });
}

char* at(CUdeviceptr address) {
  return reinterpret_cast<char*>(address);
}

template <typename Value, typename Given>
CUresult give(Value* result, Given value) {
  if (result != nullptr) *result = static_cast<Value>(value);
  return CUDA_SUCCESS;
}

}  // namespace

MOCK(cuInit, (unsigned)) {
  return CUDA_SUCCESS;
}
MOCK(cuGetErrorName, (CUresult, const char** name)) {
  return give(name, "a mock's error");
}
MOCK(cuGetErrorString, (CUresult, const char** text)) {
  return give(text, "it is not mocked");
}
MOCK(cuDeviceGetCount, (int* count)) {
  return give(count, 2);
}
MOCK(cuDeviceGet, (CUdevice * device, int ordinal)) {
  return give(device, ordinal);
}
MOCK(cuDeviceGetName, (char* name, int, CUdevice)) {
  return give(name, '\0');
}
MOCK(cuDeviceGetAttribute, (int* value, CUdevice_attribute attribute, CUdevice device)) {
  const std::map<CUdevice_attribute, int> known{
      {CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, 512},
      {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, clvideo::layer::kFirstPosedBus + device},
      {CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 1},
      {CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, 1}};
  return give(value, known.contains(attribute) ? known.at(attribute) : 0);
}

MOCK(cuCtxCreate_v2, (CUcontext * context, unsigned, CUdevice)) {
  return give(context, std::malloc(1));
}
MOCK(cuDevicePrimaryCtxRetain, (CUcontext * context, CUdevice)) {
  return give(context, reinterpret_cast<CUcontext>(&streams()));
}
MOCK(cuCtxDestroy_v2, (CUcontext context)) {
  return std::free(context), CUDA_SUCCESS;
}
MOCK(cuCtxPushCurrent_v2, (CUcontext)) {
  return CUDA_SUCCESS;
}
MOCK(cuCtxPopCurrent_v2, (CUcontext * context)) {
  return give(context, nullptr);
}
MOCK(cuStreamCreate, (CUstream * stream, unsigned)) {
  return give(stream, std::malloc(1));
}
MOCK(cuStreamDestroy_v2, (CUstream stream)) {
  return finish_all(), std::free(stream), CUDA_SUCCESS;
}
MOCK(cuStreamSynchronize, (CUstream stream)) {
  return finish([&](CUstream each) { return each == stream; });
}

// An event is the stream that it was recorded on. One on the null stream follows them all.
MOCK(cuEventCreate, (CUstream * *event, unsigned)) {
  return give(event, new CUstream{});
}
MOCK(cuEventDestroy_v2, (CUstream * event)) {
  return delete event, CUDA_SUCCESS;
}
MOCK(cuEventRecord, (CUstream * event, CUstream stream)) {
  return give(event, stream);
}
MOCK(cuEventSynchronize, (CUstream * event)) {
  return *event == nullptr ? finish_all() : mock_cuStreamSynchronize(*event);
}

MOCK(cuMemAllocPitch_v2,
     (CUdeviceptr * memory, size_t* pitch, size_t width, size_t height, unsigned)) {
  *pitch = (width + 511) / 512 * 512;
  return give(memory, reinterpret_cast<CUdeviceptr>(std::calloc(*pitch, height)));
}
MOCK(cuMemFree_v2, (CUdeviceptr memory)) {
  return finish_all(), std::free(at(memory)), CUDA_SUCCESS;
}
MOCK(cuMemAllocHost_v2, (void** memory, size_t size)) {
  return give(memory, std::calloc(size, 1));
}
MOCK(cuMemFreeHost, (void* memory)) {
  return finish_all(), std::free(memory), CUDA_SUCCESS;
}

MOCK(cuMemcpy2DAsync_v2, (const CUDA_MEMCPY2D* what, CUstream stream)) {
  return enqueue(stream, [copy = *what] {
    const char* from = copy.srcMemoryType == CU_MEMORYTYPE_HOST
                           ? static_cast<const char*>(copy.srcHost)
                           : at(copy.srcDevice);
    char* to = copy.dstMemoryType == CU_MEMORYTYPE_HOST ? static_cast<char*>(copy.dstHost)
                                                        : at(copy.dstDevice);
    for (size_t row = 0; row < copy.Height; ++row)
      std::memcpy(to + row * copy.dstPitch, from + row * copy.srcPitch, copy.WidthInBytes);
  });
}

// A handle is a file's descriptor.
MOCK(cuMemGetAllocationGranularity, (size_t * granule, const void*, int)) {
  return give(granule, kGranule);
}
MOCK(cuMemCreate, (CUmemGenericAllocationHandle * handle, size_t size, const void*, uint64_t)) {
  const int file = memfd_create("mock CUDA memory", MFD_CLOEXEC);
  return ftruncate(file, static_cast<off_t>(size)) == 0 ? give(handle, file)
                                                        : CUDA_ERROR_OUT_OF_MEMORY;
}
MOCK(cuMemRelease, (CUmemGenericAllocationHandle handle)) {
  return close(static_cast<int>(handle)), CUDA_SUCCESS;
}
MOCK(cuMemExportToShareableHandle,
     (int* descriptor, CUmemGenericAllocationHandle handle, int, uint64_t)) {
  return give(descriptor, fcntl(static_cast<int>(handle), F_DUPFD_CLOEXEC, 0));
}
MOCK(cuMemAddressReserve, (CUdeviceptr * address, size_t size, size_t, CUdeviceptr, uint64_t)) {
  return give(address, reinterpret_cast<CUdeviceptr>(
                           mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
}
MOCK(cuMemMap,
     (CUdeviceptr address, size_t size, size_t, CUmemGenericAllocationHandle handle, uint64_t)) {
  const void* mapped = mmap(at(address), size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                            static_cast<int>(handle), 0);
  return mapped != MAP_FAILED ? CUDA_SUCCESS : CUDA_ERROR_MAP_FAILED;
}
MOCK(cuMemSetAccess, (CUdeviceptr, size_t, const void*, size_t)) {
  return CUDA_SUCCESS;
}
MOCK(cuMemUnmap, (CUdeviceptr, size_t)) {
  return finish_all();
}
MOCK(cuMemAddressFree, (CUdeviceptr address, size_t size)) {
  return munmap(at(address), size), CUDA_SUCCESS;
}

// libgstcuda does not load without these, but the tests get no use of them.
#define ABSENT(name)                                                                 \
  extern "C" [[gnu::visibility("default")]] CUresult absent_##name() __asm__(#name); \
  CUresult absent_##name() {                                                         \
    return CUDA_ERROR_NOT_SUPPORTED;                                                 \
  }
// clang-format off
ABSENT(cuMemcpyDtoDAsync_v2)
ABSENT(cuCtxEnablePeerAccess) ABSENT(cuCtxDisablePeerAccess) ABSENT(cuCtxGetLimit)
ABSENT(cuCtxSetLimit) ABSENT(cuGraphicsMapResources) ABSENT(cuGraphicsUnmapResources)
ABSENT(cuGraphicsUnregisterResource) ABSENT(cuMemAlloc_v2) ABSENT(cuMemcpy2D_v2)
ABSENT(cuMemcpyDtoD_v2) ABSENT(cuMemcpyDtoH_v2) ABSENT(cuMemcpyDtoHAsync_v2) ABSENT(cuMemcpyHtoD_v2)
ABSENT(cuMemcpyHtoDAsync_v2) ABSENT(cuMemsetD2D8_v2) ABSENT(cuMemsetD2D8Async)
ABSENT(cuMemsetD2D16_v2) ABSENT(cuMemsetD2D16Async) ABSENT(cuMemsetD2D32_v2)
ABSENT(cuMemsetD2D32Async) ABSENT(cuDeviceGetUuid) ABSENT(cuDeviceCanAccessPeer)
ABSENT(cuDriverGetVersion) ABSENT(cuModuleLoadData) ABSENT(cuModuleUnload)
ABSENT(cuModuleGetFunction) ABSENT(cuTexObjectCreate) ABSENT(cuTexObjectDestroy)
ABSENT(cuLaunchKernel) ABSENT(cuIpcGetEventHandle) ABSENT(cuIpcOpenEventHandle)
ABSENT(cuIpcGetMemHandle) ABSENT(cuIpcOpenMemHandle) ABSENT(cuIpcCloseMemHandle)
ABSENT(cuGraphicsGLRegisterImage) ABSENT(cuGraphicsGLRegisterBuffer) ABSENT(cuGLGetDevices_v2)
ABSENT(cuMemGetAccess) ABSENT(cuCtxSynchronize) ABSENT(cuMemRetainAllocationHandle)
ABSENT(cuGraphicsResourceSetMapFlags_v2) ABSENT(cuGraphicsSubResourceGetMappedArray)
ABSENT(cuGraphicsResourceGetMappedPointer_v2) ABSENT(cuMemImportFromShareableHandle)
ABSENT(cuMemGetAllocationPropertiesFromHandle)
    // clang-format on

#include "memory/cuda/cuda_memory.hpp"

#include "base/text.hpp"
#include "compute/stores/external_backing.hpp"
#include "memory/cuda/cuda_context.hpp"
#include "pipeline/attachment.hpp"
#include "pipeline/reporter.hpp"

namespace clvideo {
namespace {

CUstream stream_of(GstMemory* memory) {
  return gst_cuda_stream_get_handle(gst_cuda_memory_get_stream(GST_CUDA_MEMORY_CAST(memory)));
}

// Keeps a memory mapped on the GPU. That sends up pixels which the host wrote, and makes later maps
// on the host fetch those that we write.
class CudaMapping {
 public:
  CudaMapping(GstMemory* memory, HostAccess access) : memory_(gst_memory_ref(memory)) {
    const int flags = GST_MAP_CUDA | (access == HostAccess::write ? GST_MAP_WRITE : GST_MAP_READ);
    if (gst_memory_map(memory, &info_, static_cast<GstMapFlags>(flags)) == FALSE)
      check_cuda(CUDA_ERROR_MAP_FAILED, "mapping a frame");
  }
  ~CudaMapping() { gst_memory_unmap(memory_.get(), &info_); }
  CudaMapping(const CudaMapping&) = delete;
  CudaMapping& operator=(const CudaMapping&) = delete;

  CUdeviceptr address() const { return reinterpret_cast<CUdeviceptr>(info_.data); }

 private:
  MiniObjectPtr<GstMemory> memory_;
  GstMapInfo info_{};
};

// An import takes half a millisecond, so a memory keeps its own, or the knowledge that it failed.
struct CudaImport {
  std::mutex mutex;
  DevicePtr device;
  StorePtr store;
};

bool can_export(GstMemory* memory) {
  return gst_cuda_memory_get_alloc_method(GST_CUDA_MEMORY_CAST(memory)) ==
         GST_CUDA_MEMORY_ALLOC_MMAP;
}

// Null if it cannot be shared.
StorePtr store_over(GstMemory* memory, const DevicePtr& device) {
  auto& known = attached_to<CudaImport>(memory);
  const std::lock_guard lock(known.mutex);
  if (std::exchange(known.device, device) == device) return known.store;
  known.store.reset();
  GstCudaMemory* cuda = GST_CUDA_MEMORY_CAST(memory);
  int descriptor = -1;
  if (!can_share(cuda->context, *device) || gst_cuda_memory_export(cuda, &descriptor) == FALSE)
    return nullptr;
  try {
    auto backing = std::make_unique<ExternalBacking>(device, descriptor, memory->maxsize);
    known.store = std::make_shared<Store>(device, memory->maxsize, std::move(backing));
  } catch (...) {
    GST_WARNING("CUDA memory is copied through the host: %s", current_error().what());
  }
  return known.store;
}

// Exportable memory, which stands in for that of frames whose own is not.
class CudaStaging {
 public:
  CudaStaging(GstCudaContext* context, size_t size) : size_(size) {
    constexpr int row_pixels = 1024;
    GstVideoInfo bytes;
    gst_video_info_set_format(&bytes, GST_VIDEO_FORMAT_RGBA, row_pixels,
                              divide_up(size, size_t{4} * row_pixels));
    CUmemAllocationProp exportable{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                   .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                   .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE}};
    g_object_get(context, "cuda-device-id", &exportable.location.id, nullptr);
    allocator_.reset(gst_cuda_pool_allocator_new_for_virtual_memory(
        context, nullptr, &bytes, &exportable, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    gst_cuda_allocator_set_active(GST_CUDA_ALLOCATOR(allocator_.get()), TRUE);
  }
  ~CudaStaging() { gst_cuda_allocator_set_active(GST_CUDA_ALLOCATOR(allocator_.get()), FALSE); }
  CudaStaging(const CudaStaging&) = delete;
  CudaStaging& operator=(const CudaStaging&) = delete;

  bool suits(GstMemory* memory) const {
    return memory->size == size_ && GST_CUDA_MEMORY_CAST(memory)->context == allocator_->context;
  }

  // Null if there is no room.
  MiniObjectPtr<GstMemory> spare() const {
    GstMemory* memory = nullptr;
    gst_cuda_pool_allocator_acquire_memory(allocator_.get(), &memory);
    return MiniObjectPtr<GstMemory>(memory);
  }

 private:
  size_t size_;
  ObjectPtr<GstCudaPoolAllocator> allocator_;
};

MiniObjectPtr<GstMemory> stand_in_for(GstMemory* memory, Importer& importer, HostAccess access) {
  GstCudaContext* context = GST_CUDA_MEMORY_CAST(memory)->context;
  if (can_export(memory) || !can_share(context, *importer.device)) return nullptr;
  auto& kept = access == HostAccess::read ? importer.input_staging : importer.output_staging;
  auto staging = std::static_pointer_cast<CudaStaging>(kept);
  if (!staging || !staging->suits(memory))
    kept = staging = std::make_shared<CudaStaging>(context, memory->size);
  return staging->spare();
}

// `frame` is whichever of the two is not the stand-in.
void copy_on_gpu(CUdeviceptr from, CUdeviceptr to, GstMemory* frame) {
  GstCudaContext* context = GST_CUDA_MEMORY_CAST(frame)->context;
  const CurrentCudaContext current(context);
  const CUDA_MEMCPY2D one_row{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                              .srcDevice = from,
                              .srcPitch = frame->size,
                              .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                              .dstDevice = to,
                              .dstPitch = frame->size,
                              .WidthInBytes = frame->size,
                              .Height = 1};
  check_cuda(CuMemcpy2DAsync(&one_row, stream_of(frame)), "cuMemcpy2DAsync");
  wait_for_stream(context, stream_of(frame));
}

constexpr std::string_view kCudaFormats =
    "NV12 NV21 I420 YV12 Y42B Y444 YUY2 UYVY VUYA P010_10LE P012_LE P016_LE I420_10LE I420_12LE "
    "I422_10LE I422_12LE Y444_10LE Y444_12LE Y444_16LE RGBA BGRA ARGB ABGR RGBx BGRx RGB BGR RGBP "
    "BGRP GBR GBRA GBR_10LE GBR_12LE GBR_16LE";

class CudaMemory final : public MemoryKind {
 public:
  CudaMemory()
      : MemoryKind({.feature = "memory:CUDAMemory",
                    .is_on_device = true,
                    .is_external = true,
                    .formats = kCudaFormats,
                    .in_place_flag = GST_MAP_CUDA}) {}

  std::optional<ImportedMemory> acquire(GstMemory* memory, Importer& importer,
                                        HostAccess access) const override;
  ObjectPtr<GstBufferPool> make_pool(Importer& user, const PoolRequest& request) const override;
  std::optional<PciAddress> gpu_of_neighbours(GstElement* element) const override {
    return pipeline_gpu(element);
  }
  void use_applications_context(GstElement* pipeline) const override {
    use_primary_context(pipeline);
  }
};

std::optional<ImportedMemory> CudaMemory::acquire(GstMemory* memory, Importer& importer,
                                                  HostAccess access) const {
  // By name, so that pipelines without CUDA never start its library.
  if (gst_memory_is_type(memory, GST_CUDA_MEMORY_TYPE_NAME) == FALSE) return std::nullopt;
  const MiniObjectPtr<GstMemory> stand_in = stand_in_for(memory, importer, access);
  GstMemory* shared = stand_in ? stand_in.get() : memory;
  StorePtr store = store_over(shared, importer.device);
  if (!store) return std::nullopt;
  const auto mapping = std::make_shared<CudaMapping>(shared, stand_in ? HostAccess::write : access);
  ImportedMemory imported{
      .store = std::move(store), .offset = shared->offset, .loan = mapping, .is_external = true};
  if (stand_in && access == HostAccess::read) {
    copy_on_gpu(CudaMapping(memory, access).address(), mapping->address(), memory);
    return imported;
  }
  if (stand_in) {
    imported.release = [=, target = std::make_shared<CudaMapping>(memory, access)] {
      copy_on_gpu(mapping->address(), target->address(), memory);
    };
  }
  // CUDA elements release a frame while their stream still reads it, and count on its next writer
  // to follow that stream. Where none was named, as behind a tee, it could be any.
  if (access == HostAccess::write || stream_of(memory) != nullptr)
    wait_for_stream(GST_CUDA_MEMORY_CAST(memory)->context, stream_of(memory));
  return imported;
}

ObjectPtr<GstBufferPool> CudaMemory::make_pool(Importer& user, const PoolRequest& request) const {
  GstBufferPool* proposed = GST_IS_CUDA_BUFFER_POOL(request.proposed) ? request.proposed : nullptr;
  const CudaContextPtr context =
      proposed ? CudaContextPtr(
                     GST_CUDA_CONTEXT(gst_object_ref(GST_CUDA_BUFFER_POOL(proposed)->context)))
               : find_or_make_cuda_context(user.element, *user.device);
  ObjectPtr<GstBufferPool> pool(gst_cuda_buffer_pool_new(context.get()));
  // A consumer gets the stream and the kind of memory that it asked for. NVENC is documented only
  // for memory that cannot be exported.
  GstStructure* config = gst_buffer_pool_get_config(proposed ? proposed : pool.get());
  gst_buffer_pool_config_set_params(config, request.caps, request.size, 0, 0);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (!proposed && can_share(context.get(), *user.device))
    gst_buffer_pool_config_set_cuda_alloc_method(config, GST_CUDA_MEMORY_ALLOC_MMAP);
  if (gst_buffer_pool_set_config(pool.get(), config) == FALSE) {
    throw Error(
        Failure::no_memory,
        text("CUDA cannot allocate frames of ", StringPtr(gst_caps_to_string(request.caps)).get(),
             ". Use a format that cudaupload takes, or free memory on the GPU."));
  }
  return pool;
}

}  // namespace

std::unique_ptr<MemoryKind> make_cuda_memory_kind() {
  return std::make_unique<CudaMemory>();
}

}  // namespace clvideo

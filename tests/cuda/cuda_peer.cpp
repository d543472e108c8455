#include "cuda/cuda_peer.hpp"

namespace clvideo::test {

std::string in_cuda(const std::string& caps) {
  return "video/x-raw(memory:CUDAMemory)" + caps.substr(caps.find(','));
}

Environment with_cuda(const std::string& pose) {
  return posing_as(has_nvidia_gpu() ? "" : pose);
}

CudaPeer::CudaPeer(unsigned gpu) {
  if (gst_cuda_load_library() != FALSE) context_.reset(gst_cuda_context_new(gpu));
  if (!context_) throw std::runtime_error("there is no CUDA driver, nor its mock");
  gst_cuda_memory_init_once();
  stream_.reset(gst_cuda_stream_new(context_.get()));
}

void CudaPeer::join(const Harness& harness) const {
  gst_element_set_context(
      harness.element(),
      MiniObjectPtr<GstContext>(gst_context_new_cuda_context(context_.get())).get());
}

ObjectPtr<GstBufferPool> CudaPeer::own_pool(const std::string& caps) const {
  return activated(gst_cuda_buffer_pool_new(context_.get()),
                   CapsPtr(gst_caps_from_string(caps.c_str())).get());
}

ObjectPtr<GstBufferPool> CudaPeer::offered_pool(const Harness& harness) const {
  return activated(harness.offered_pool().release(),
                   CapsPtr(gst_pad_get_current_caps(harness.get()->srcpad)).get());
}

ObjectPtr<GstBufferPool> CudaPeer::activated(GstBufferPool* pool, GstCaps* caps) const {
  GstStructure* config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, info_for(caps).size, 0, 0);
  gst_buffer_pool_config_set_cuda_stream(config, stream_.get());
  EXPECT_TRUE(gst_buffer_pool_set_config(pool, config) && gst_buffer_pool_set_active(pool, TRUE));
  return ObjectPtr<GstBufferPool>(pool);
}

void CudaPeer::start_copy(GstBuffer* from, GstBuffer* to) const {
  GstMapInfo source;
  GstMapInfo target;
  ASSERT_TRUE(gst_buffer_map(from, &source, static_cast<GstMapFlags>(GST_MAP_READ | GST_MAP_CUDA)));
  ASSERT_TRUE(gst_buffer_map(to, &target, static_cast<GstMapFlags>(GST_MAP_WRITE | GST_MAP_CUDA)));
  gst_cuda_context_push(context_.get());
  CUDA_MEMCPY2D row{.WidthInBytes = source.size, .Height = 1};
  row.srcMemoryType = row.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  row.srcPitch = row.dstPitch = source.size;
  row.srcDevice = reinterpret_cast<CUdeviceptr>(source.data);
  row.dstDevice = reinterpret_cast<CUdeviceptr>(target.data);
  EXPECT_EQ(CuMemcpy2DAsync(&row, gst_cuda_stream_get_handle(stream_.get())), CUDA_SUCCESS);
  gst_cuda_context_pop(nullptr);
  gst_buffer_unmap(to, &target);
  gst_buffer_unmap(from, &source);
}

BufferPtr frame_from(GstBufferPool* pool, const Image& image) {
  GstBuffer* buffer = nullptr;
  if (gst_buffer_pool_acquire_buffer(pool, &buffer, nullptr) != GST_FLOW_OK)
    throw std::runtime_error("the pool is empty");
  image.write_to(buffer);
  return BufferPtr(buffer);
}

}  // namespace clvideo::test

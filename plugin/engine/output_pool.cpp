#include "engine/output_pool.hpp"

namespace clvideo {

BufferPtr OutputPool::acquire(const MemoryKind& memory, const Stream& output, Importer& user,
                              unsigned buffers) {
  if (caps_ != output.caps || proposed_ != output.proposed_pool) {
    pool_.reset();
    pool_.reset(memory
                    .make_pool(user, {output.caps.get(), output.info.size, buffers,
                                      output.proposed_pool.get()})
                    .release());
    caps_ = output.caps;
    proposed_ = output.proposed_pool;
    gst_buffer_pool_set_active(pool_.get(), TRUE);
  }
  GstBuffer* buffer = nullptr;
  if (gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr) != GST_FLOW_OK) {
    throw opencl_error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the output pool");
  }
  return BufferPtr(buffer);
}

void OutputPool::Deactivate::operator()(GstBufferPool* pool) const {
  gst_buffer_pool_set_active(pool, FALSE);
  gst_object_unref(pool);
}

}  // namespace clvideo

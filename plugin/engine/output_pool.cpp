#include "engine/output_pool.hpp"

namespace clvideo {

BufferPtr OutputPools::acquire(const MemoryKind& memory, const Stream& output, Importer& user,
                               unsigned buffers) {
  // A stream's copies share the ownership of its caps, which another stream of the same caps does
  // not.
  const auto is_its_own = [&](const Entry& entry) {
    return entry.memory == &memory && !entry.caps.owner_before(output.caps) &&
           !output.caps.owner_before(entry.caps);
  };
  std::erase_if(entries_, [&](const Entry& entry) {
    return entry.caps.expired() || (is_its_own(entry) && entry.proposed != output.proposed_pool);
  });
  auto entry = std::ranges::find_if(entries_, is_its_own);
  if (entry == entries_.end()) {
    const PoolRequest request{output.caps.get(), output.info.size, buffers,
                              output.proposed_pool.get()};
    entry = entries_.insert(entry, {&memory,
                                    output.caps,
                                    output.proposed_pool,
                                    {memory.make_pool(user, request).release(), {}}});
    gst_buffer_pool_set_active(entry->pool.get(), TRUE);
  }
  GstBuffer* buffer = nullptr;
  if (gst_buffer_pool_acquire_buffer(entry->pool.get(), &buffer, nullptr) != GST_FLOW_OK) {
    throw opencl_error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the output pool");
  }
  return BufferPtr(buffer);
}

void OutputPools::Deactivate::operator()(GstBufferPool* pool) const {
  gst_buffer_pool_set_active(pool, FALSE);
  gst_object_unref(pool);
}

}  // namespace clvideo

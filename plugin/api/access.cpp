// The library's loans of a buffer's memory to an application's kernels.
#include "api/application_frames.hpp"
#include "gst/clvideo/clvideo.h"
#include "memory/opencl/allocator.hpp"

namespace clvideo {
namespace {

struct Loan {
  StorePtr store;
  BufferPtr buffer;  // kept out of its pool meanwhile
  cl::CommandQueue queue;
  DeviceAccess access;
  cl::Event ready;
};

Loan loan_for(GstBuffer* buffer, cl_command_queue queue, GstMapFlags flags) {
  const bool one_memory = GST_IS_BUFFER(buffer) && gst_buffer_n_memory(buffer) == 1;
  StorePtr store = one_memory ? store_of(gst_buffer_peek_memory(buffer, 0)) : nullptr;
  if (!store) {
    throw Error(Failure::settings,
                "The buffer is not on a device. Ask for video/x-raw(memory:CLMemory) caps.");
  }
  if (queue == nullptr ||
      cl::CommandQueue(queue, true).getInfo<CL_QUEUE_CONTEXT>() != store->device()->context()) {
    throw Error(Failure::settings,
                "The queue is not of the buffer's context. Make it with "
                "gst_clvideo_context_get_cl_context().");
  }
  const bool writes = (flags & GST_MAP_WRITE) != 0;
  if (writes && (gst_buffer_is_writable(buffer) == FALSE ||
                 gst_buffer_is_all_memory_writable(buffer) == FALSE)) {
    throw Error(Failure::settings,
                "Others hold the buffer, so it cannot be written. Only read it, or write to a "
                "frame of your own.");
  }
  return {std::move(store), BufferPtr(gst_buffer_ref(buffer)), cl::CommandQueue(queue, true),
          writes ? DeviceAccess::update : DeviceAccess::read};
}

GstClvideoAccess access_to(const Location& location, GstBuffer* buffer) {
  GstClvideoAccess access{};
  if (const auto* svm = std::get_if<SvmMemory>(&location)) access.svm = svm->data;
  if (const auto* memory = std::get_if<cl_mem>(&location)) access.buffer = *memory;
  if (const auto* images = std::get_if<std::span<const PlaneImage>>(&location)) {
    std::ranges::transform(*images, access.images,
                           [](const PlaneImage& plane) { return plane.image(); });
  }
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  std::ranges::fill(access.offset, gst_buffer_peek_memory(buffer, 0)->offset);
  for (guint plane = 0; meta != nullptr && plane < meta->n_planes; ++plane) {
    access.offset[plane] += meta->offset[plane];
    access.stride[plane] = meta->stride[plane];
  }
  if (meta == nullptr) access.stride[0] = application_stride(buffer);
  return access;
}

}  // namespace
}  // namespace clvideo

using namespace clvideo;

gboolean gst_clvideo_access_begin(GstBuffer* buffer, cl_command_queue queue, GstMapFlags flags,
                                  GstClvideoAccess* access, GError** error) {
  return guard<gboolean>(error, FALSE, [&] {
    if (access == nullptr) throw Error(Failure::settings, "Pass a GstClvideoAccess to fill in.");
    *access = {};
    auto loan = std::make_unique<Loan>(loan_for(buffer, queue, flags));
    const auto preparation = std::make_shared<Fence>(*loan->store->device());
    std::optional<Store::Lease> lease;
    const FinishOnFailure finish(loan->queue);
    lease = loan->store->lease(loan->queue, loan->access, *preparation);
    if (!lease) throw Error(Failure::settings, "The buffer is mapped on the host. Unmap it first.");
    // Commands that could not be enqueued have left no event to fail the barrier.
    Fence content(*loan->store->device());
    lease->pass_failures_to(content);
    content.check();
    loan->queue.enqueueBarrierWithWaitList(nullptr, &loan->ready);
    *preparation->next_event() = loan->ready;
    flush(loan->queue);
    lease->commit(preparation);
    lease->begin_loan();

    *access = access_to(lease->location(), buffer);
    access->ready = loan->ready();
    access->reserved[0] = loan.release();
    return TRUE;
  });
}

gboolean gst_clvideo_access_end(GstClvideoAccess* access, cl_event done, GError** error) {
  return guard<gboolean>(error, FALSE, [&] {
    if (access == nullptr || access->reserved[0] == nullptr) {
      throw Error(Failure::settings,
                  "This access is not open. End each gst_clvideo_access_begin() once.");
    }
    const std::unique_ptr<Loan> loan(static_cast<Loan*>(std::exchange(*access, {}).reserved[0]));
    const auto work = std::make_shared<Fence>(*loan->store->device());
    try {
      const FinishOnFailure finish(loan->queue);
      if (done == nullptr) {
        loan->queue.enqueueMarkerWithWaitList(nullptr, work->next_event());
      } else {
        // Its queue may be another, and an event that is never flushed may never complete.
        const cl::Event event(done, true);
        const auto owner = event.getInfo<CL_EVENT_COMMAND_QUEUE>();
        if (owner() != nullptr) flush(owner);
        if (event.getInfo<CL_EVENT_CONTEXT>() != loan->store->device()->context()) {
          throw Error(Failure::settings,
                      "The event is not of the buffer's context. Pass one that is, or NULL.");
        }
        *work->next_event() = loan->ready;
        *work->next_event() = event;
      }
      flush(loan->queue);
    } catch (...) {
      loan->store->end_loan(loan->access, std::make_shared<Fence>(*loan->store->device()));
      throw;
    }
    loan->store->end_loan(loan->access, work);
    return TRUE;
  });
}

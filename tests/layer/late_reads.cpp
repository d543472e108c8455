// Asking for an event's status orders nothing, even once it says CL_COMPLETE. So a read goes to a
// cache, which only a wait on its queue writes back.
#include <algorithm>
#include <list>
#include <mutex>
#include <span>
#include <vector>

#include "pose.hpp"
#include "stages.hpp"

namespace clvideo::layer {
namespace {

cl_icd_dispatch reading_driver;

struct LateRead {
  cl_command_queue queue;
  std::byte* destination;
  std::vector<std::byte> cache;
  cl_event done = nullptr;
};

struct LateReads {
  std::mutex mutex;
  std::list<LateRead> unseen;
};

void write_back(cl_command_queue queue) {
  auto& reads = immortal<LateReads>();
  const std::lock_guard lock(reads.mutex);
  reads.unseen.remove_if([&](const LateRead& read) {
    if (read.queue != queue || !has_ended(reading_driver, read.done)) return false;
    std::ranges::copy(read.cache, read.destination);
    return succeeded(reading_driver.clReleaseEvent(read.done));
  });
}

}  // namespace

void add_late_reads(cl_icd_dispatch& table) {
  reading_driver = table;
  intercept<&cl_icd_dispatch::clEnqueueReadBuffer>(
      table, [](auto next, cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                size_t size, void* host, cl_uint waits, const cl_event* list, cl_event* event) {
        if (blocking == CL_TRUE || !pose_of(reading_driver, queue).is_unforgiving())
          return next(queue, buffer, blocking, offset, size, host, waits, list, event);
        LateRead read{queue, static_cast<std::byte*>(host), std::vector<std::byte>(size)};
        auto& reads = immortal<LateReads>();
        const std::lock_guard lock(reads.mutex);
        const cl_int status =
            next(queue, buffer, blocking, offset, size, read.cache.data(), waits, list, &read.done);
        if (!succeeded(status)) return status;
        if (event != nullptr) reading_driver.clRetainEvent(*event = read.done);
        reads.unseen.push_back(std::move(read));
        return status;
      });
  intercept<&cl_icd_dispatch::clFinish>(table, [](auto next, cl_command_queue queue) {
    const cl_int status = next(queue);
    write_back(queue);
    return status;
  });
  intercept<&cl_icd_dispatch::clWaitForEvents>(
      table, [](auto next, cl_uint count, const cl_event* events) {
        const cl_int status = next(count, events);
        for (cl_event event : std::span(events, count)) {
          cl_command_queue queue = nullptr;
          reading_driver.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue),
                                        &queue, nullptr);
          write_back(queue);
        }
        return status;
      });
}

}  // namespace clvideo::layer

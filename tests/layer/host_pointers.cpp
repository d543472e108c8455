// CL_MEM_USE_HOST_PTR on a driver that cannot use the pointer. Kernels get a copy, which any map
// writes over the host's pages, and which only the end of a map for writing brings up to date.
#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "pose.hpp"
#include "stages.hpp"

namespace clvideo::layer {
namespace {

constexpr size_t kCacheLine = 64;

cl_icd_dispatch copying_driver;

struct HostCopy {
  std::byte* host;
  size_t size;
  cl_map_flags mapped_for = 0;
};

struct HostCopies {
  std::mutex mutex;
  std::map<cl_mem, HostCopy> of_buffer;
};

// Returns the copy as it was, if the buffer is one.
std::optional<HostCopy> note_mapping(cl_mem buffer, cl_map_flags flags) {
  auto& copies = immortal<HostCopies>();
  const std::lock_guard lock(copies.mutex);
  const auto found = copies.of_buffer.find(buffer);
  if (found == copies.of_buffer.end()) return std::nullopt;
  const HostCopy before = found->second;
  found->second.mapped_for = flags;
  return before;
}

cl_mem make_copy(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* status) {
  cl_mem buffer = copying_driver.clCreateBuffer(
      context, (flags ^ CL_MEM_USE_HOST_PTR) | CL_MEM_COPY_HOST_PTR, size, host, status);
  if (buffer == nullptr) return nullptr;
  const auto forget = [](cl_mem released, void*) {
    const std::lock_guard lock(immortal<HostCopies>().mutex);
    immortal<HostCopies>().of_buffer.erase(released);
  };
  copying_driver.clSetMemObjectDestructorCallback(buffer, forget, nullptr);
  const std::lock_guard lock(immortal<HostCopies>().mutex);
  immortal<HostCopies>().of_buffer[buffer] = {static_cast<std::byte*>(host), size};
  return buffer;
}

// Intel's driver takes the offset of such a pointer from its own copy, and so reads elsewhere.
template <typename Next, typename... Rest>
cl_int check_upload(Next next, cl_command_queue queue, Rest... rest) {
  const auto* from = static_cast<const std::byte*>(argument_of_type<const void*>(rest...));
  const auto holds_it = [&](const auto& entry) {
    const HostCopy& copy = entry.second;
    return copy.mapped_for != 0 && from >= copy.host && from < copy.host + copy.size;
  };
  if (pose_of(copying_driver, queue).intel) {
    const std::lock_guard lock(immortal<HostCopies>().mutex);
    if (std::ranges::any_of(immortal<HostCopies>().of_buffer, holds_it))
      abort_for("an upload came from the map of a host pointer that the driver had copied");
  }
  return next(queue, rest...);
}

}  // namespace

void add_host_pointers(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  copying_driver = table;
  intercept<&Table::clCreateBuffer>(table, [](auto next, cl_context context, cl_mem_flags flags,
                                              size_t size, void* host, cl_int* status) {
    if ((flags & CL_MEM_USE_HOST_PTR) == 0) return next(context, flags, size, host, status);
    const Pose& pose = pose_of(copying_driver, context);
    if (pose.unpinnable) return refuse<cl_mem>(CL_OUT_OF_HOST_MEMORY, status);
    const bool is_ragged = (reinterpret_cast<uintptr_t>(host) | size) % kCacheLine != 0;
    const bool copies = pose.copies_host || (pose.intel && is_ragged);
    return (copies ? make_copy : next)(context, flags, size, host, status);
  });
  intercept<&Table::clEnqueueMapBuffer>(
      table,
      [](auto next, cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
         size_t offset, size_t size, cl_uint waits, const cl_event* list, cl_event* event,
         cl_int* status) -> void* {
        const std::optional<HostCopy> copy = note_mapping(buffer, flags);
        if (!copy)
          return next(queue, buffer, blocking, flags, offset, size, waits, list, event, status);
        const cl_int read = copying_driver.clEnqueueReadBuffer(
            queue, buffer, blocking, offset, size, copy->host + offset, waits, list, event);
        if (status != nullptr) *status = read;
        return succeeded(read) ? copy->host + offset : nullptr;
      });
  intercept<&Table::clEnqueueUnmapMemObject>(
      table, [](auto next, cl_command_queue queue, cl_mem buffer, void* mapped, auto... events) {
        const std::optional<HostCopy> copy = note_mapping(buffer, 0);
        if (!copy) return next(queue, buffer, mapped, events...);
        if (copy->mapped_for == CL_MAP_READ)
          return copying_driver.clEnqueueMarkerWithWaitList(queue, events...);
        return copying_driver.clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, copy->size,
                                                   copy->host, events...);
      });
  const auto checked = [](auto next, auto... all) { return check_upload(next, all...); };
  intercept<&Table::clEnqueueWriteBuffer>(table, checked);
  intercept<&Table::clEnqueueWriteImage>(table, checked);
}

}  // namespace clvideo::layer

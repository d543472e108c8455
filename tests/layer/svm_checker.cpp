// Coarse-grained SVM at its least forgiving. Kernels use a buffer, the host uses guarded pages, and
// only a map or an unmap copies between them. Pointers must be to the start of an allocation.
#include <algorithm>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "guarded_pages.hpp"
#include "pose.hpp"
#include "stages.hpp"

namespace clvideo::layer {
namespace {

cl_icd_dispatch posed_driver;

struct Allocation {
  Allocation(cl_mem device_side, size_t bytes) : buffer(device_side), size(bytes), pages(bytes) {}

  // Enqueues a command through `enqueue`, and keeps its event.
  template <typename Enqueue>
  cl_int use(cl_event* callers_event, const Enqueue& enqueue) {
    cl_event event = nullptr;
    const cl_int status = enqueue(&event);
    if (status != CL_SUCCESS) return status;
    commands.push_back(event);
    if (callers_event != nullptr) posed_driver.clRetainEvent(*callers_event = event);
    return status;
  }

  bool is_in_use() {
    std::erase_if(commands, [](cl_event event) {
      return has_ended(posed_driver, event) && succeeded(posed_driver.clReleaseEvent(event));
    });
    return !commands.empty();
  }

  void check_open_to_device() const {
    if (mapped) abort_for("the device was given SVM that is mapped on the host");
  }

  cl_mem buffer;
  size_t size;
  GuardedPages pages;
  bool mapped = false;
  bool writable = false;
  cl_event awaited_map = nullptr;
  std::vector<cl_event> commands;
};

struct SvmChecker {
  std::mutex mutex;
  std::map<const void*, Allocation> allocations;
  std::map<cl_kernel, std::map<cl_uint, const void*>> arguments;
};

// Calls `strict` with the allocation if it is one of ours, and `native` if not.
template <typename Strict, typename Native>
cl_int with_allocation(const void* pointer, const Strict& strict, const Native& native) {
  auto& checker = immortal<SvmChecker>();
  std::unique_lock lock(checker.mutex);
  const auto found = checker.allocations.find(pointer);
  if (found != checker.allocations.end()) return strict(found->second);
  lock.unlock();
  return native();
}

// Pages open only in the calls that order the host after their map.
cl_int open_finished_maps(cl_int status) {
  auto& checker = immortal<SvmChecker>();
  const std::lock_guard lock(checker.mutex);
  for (auto& [pointer, allocation] : checker.allocations) {
    if (allocation.awaited_map == nullptr || !has_ended(posed_driver, allocation.awaited_map))
      continue;
    posed_driver.clReleaseEvent(std::exchange(allocation.awaited_map, nullptr));
    if (allocation.is_in_use()) abort_for("SVM was mapped while the device was using it");
    allocation.pages.open(allocation.writable);
  }
  return status;
}

void forget_awaited_map(Allocation& allocation) {
  if (allocation.awaited_map != nullptr)
    posed_driver.clReleaseEvent(std::exchange(allocation.awaited_map, nullptr));
}

void check_lifetimes(cl_icd_dispatch& table) {
  intercept<&cl_icd_dispatch::clSVMAlloc>(
      table,
      [](auto next, cl_context context, cl_bitfield flags, size_t size, cl_uint align) -> void* {
        if (!pose_of(posed_driver, context).has_strict_svm())
          return next(context, flags, size, align);
        if ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0 || align > 128) return nullptr;
        cl_mem buffer = posed_driver.clCreateBuffer(context, flags, size, nullptr, nullptr);
        if (buffer == nullptr) return nullptr;
        auto& checker = immortal<SvmChecker>();
        const std::lock_guard lock(checker.mutex);
        auto node = checker.allocations.extract(
            checker.allocations.try_emplace(nullptr, buffer, size).first);
        void* pointer = node.mapped().pages.front();
        node.key() = pointer;
        checker.allocations.insert(std::move(node));
        return pointer;
      });
  intercept<&cl_icd_dispatch::clSVMFree>(table, [](auto next, cl_context context, void* pointer) {
    if (pointer == nullptr || !pose_of(posed_driver, context).has_strict_svm())
      return next(context, pointer);
    with_allocation(
        pointer,
        [&](Allocation& allocation) {
          if (allocation.is_in_use()) abort_for("SVM was freed while the device was using it");
          forget_awaited_map(allocation);
          posed_driver.clReleaseMemObject(allocation.buffer);
          immortal<SvmChecker>().allocations.erase(pointer);
          return CL_SUCCESS;
        },
        []() -> cl_int { abort_for("SVM was freed twice"); });
  });
}

void check_maps(cl_icd_dispatch& table) {
  intercept<&cl_icd_dispatch::clEnqueueSVMMap>(
      table, [](auto next, cl_command_queue queue, cl_bool blocking, cl_map_flags flags,
                void* pointer, size_t size, cl_uint waits, const cl_event* list, cl_event* event) {
        const auto strict = [&](Allocation& allocation) {
          if (allocation.mapped) abort_for("SVM was mapped twice");
          return allocation.use(event, [&](cl_event* done) {
            const cl_int status = posed_driver.clEnqueueReadBuffer(
                queue, allocation.buffer, CL_FALSE, 0, allocation.size, allocation.pages.back(),
                waits, list, done);
            allocation.mapped = succeeded(status);
            allocation.writable = flags != CL_MAP_READ;
            if (allocation.mapped) posed_driver.clRetainEvent(allocation.awaited_map = *done);
            return status;
          });
        };
        const cl_int status = with_allocation(pointer, strict, [&] {
          return next(queue, blocking, flags, pointer, size, waits, list, event);
        });
        const bool waits_here = succeeded(status) && blocking == CL_TRUE;
        return waits_here ? open_finished_maps(posed_driver.clFinish(queue)) : status;
      });
  intercept<&cl_icd_dispatch::clEnqueueSVMUnmap>(
      table, [](auto next, cl_command_queue queue, void* pointer, cl_uint waits,
                const cl_event* list, cl_event* event) {
        const auto strict = [&](Allocation& allocation) {
          if (!std::exchange(allocation.mapped, false)) abort_for("SVM was unmapped twice");
          forget_awaited_map(allocation);
          allocation.pages.close();
          return allocation.use(event, [&](cl_event* done) {
            return posed_driver.clEnqueueWriteBuffer(queue, allocation.buffer, CL_FALSE, 0,
                                                     allocation.size, allocation.pages.back(),
                                                     waits, list, done);
          });
        };
        return with_allocation(pointer, strict,
                               [&] { return next(queue, pointer, waits, list, event); });
      });
  const auto then_open = [](auto next, auto... all) { return open_finished_maps(next(all...)); };
  intercept<&cl_icd_dispatch::clFinish>(table, then_open);
  intercept<&cl_icd_dispatch::clWaitForEvents>(table, then_open);
  if (any_pose_has(&Pose::nvidia)) intercept<&cl_icd_dispatch::clGetEventInfo>(table, then_open);
}

void check_arguments(cl_icd_dispatch& table) {
  intercept<&cl_icd_dispatch::clCreateKernel>(table, [](auto next, auto... all) {
    cl_kernel kernel = next(all...);
    const std::lock_guard lock(immortal<SvmChecker>().mutex);
    immortal<SvmChecker>().arguments.erase(kernel);
    return kernel;
  });
  intercept<&cl_icd_dispatch::clSetKernelArg>(
      table, [](auto next, cl_kernel kernel, cl_uint index, auto... value) {
        const std::lock_guard lock(immortal<SvmChecker>().mutex);
        immortal<SvmChecker>().arguments[kernel].erase(index);
        return next(kernel, index, value...);
      });
  intercept<&cl_icd_dispatch::clSetKernelArgSVMPointer>(
      table, [](auto next, cl_kernel kernel, cl_uint index, const void* pointer) {
        const auto strict = [&](Allocation& allocation) {
          immortal<SvmChecker>().arguments[kernel][index] = pointer;
          return posed_driver.clSetKernelArg(kernel, index, sizeof(cl_mem), &allocation.buffer);
        };
        return with_allocation(pointer, strict, [&] { return next(kernel, index, pointer); });
      });
}

void check_commands(cl_icd_dispatch& table) {
  intercept<&cl_icd_dispatch::clEnqueueNDRangeKernel>(
      table, [](auto next, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                const size_t* offset, const size_t* global, const size_t* local, cl_uint waits,
                const cl_event* list, cl_event* event) {
        auto& checker = immortal<SvmChecker>();
        const std::lock_guard lock(checker.mutex);
        std::vector<Allocation*> used;
        for (const auto& [index, pointer] : checker.arguments[kernel]) {
          if (!checker.allocations.contains(pointer)) abort_for("a kernel was given freed SVM");
          used.push_back(&checker.allocations.at(pointer));
          used.back()->check_open_to_device();
        }
        cl_event done = nullptr;
        const cl_int status =
            next(queue, kernel, dimensions, offset, global, local, waits, list, &done);
        if (!succeeded(status)) return status;
        for (Allocation* allocation : used) {
          posed_driver.clRetainEvent(allocation->commands.emplace_back(done));
          allocation->is_in_use();
        }
        if (event == nullptr) return posed_driver.clReleaseEvent(done);
        *event = done;
        return status;
      });
  intercept<&cl_icd_dispatch::clEnqueueSVMMemFill>(
      table,
      [](auto next, cl_command_queue queue, void* pointer, const void* pattern, size_t pattern_size,
         size_t size, cl_uint waits, const cl_event* list, cl_event* event) {
        const auto strict = [&](Allocation& allocation) {
          allocation.check_open_to_device();
          return allocation.use(event, [&](cl_event* done) {
            return posed_driver.clEnqueueFillBuffer(queue, allocation.buffer, pattern, pattern_size,
                                                    0, size, waits, list, done);
          });
        };
        return with_allocation(pointer, strict, [&] {
          return next(queue, pointer, pattern, pattern_size, size, waits, list, event);
        });
      });
}

}  // namespace

void add_svm_checker(cl_icd_dispatch& table) {
  posed_driver = table;
  check_lifetimes(table);
  check_maps(table);
  check_arguments(table);
  check_commands(table);
}

}  // namespace clvideo::layer

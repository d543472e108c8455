// Counts the program's calls, and the references that it holds.
#include <array>
#include <mutex>
#include <set>

#include "calls.hpp"
#include "stages.hpp"

namespace clvideo::layer {
namespace {

decltype(cl_icd_dispatch::clGetKernelInfo) kernel_info;

struct Census {
  std::mutex mutex;
  Tally calls;
  Tally references;
  std::set<cl_mem> images;
  using ImageArguments = std::map<cl_uint, cl_mem>;
  std::map<cl_kernel, ImageArguments> images_set;
  std::map<cl_program, ImageArguments> images_launched;
};

void add_to(Tally Census::*tally, const std::string& name, int change) {
  auto& census = immortal<Census>();
  const std::lock_guard lock(census.mutex);
  (census.*tally)[name] += change;
}

template <typename Object>
constexpr const char* kKind = nullptr;
template <>
constexpr const char* kKind<cl_context> = "context";
template <>
constexpr const char* kKind<cl_command_queue> = "queue";
template <>
constexpr const char* kKind<cl_mem> = "memory";
template <>
constexpr const char* kKind<cl_program> = "program";
template <>
constexpr const char* kKind<cl_kernel> = "kernel";
template <>
constexpr const char* kKind<cl_event> = "event";
template <>
constexpr const char* kKind<void*> = "svm";

template <typename Object>
void count_reference(Object object, int change) {
  if (object != nullptr) add_to(&Census::references, kKind<Object>, change);
}

template <typename Next, typename... Arguments>
auto count_call(const char* name, Next next, Arguments... arguments) {
  add_to(&Census::calls, name, 1);
  const auto result = next(arguments...);
  const auto* event = argument_of_type<cl_event*>(arguments...);
  if (event != nullptr && succeeded(result)) {
    count_reference(*event, 1);
    add_to(&Census::calls, kEventsMade, 1);
  }
  return result;
}

template <typename Next, typename... Arguments>
auto count_creation(const char* /*name*/, Next next, Arguments... arguments) {
  const auto object = next(arguments...);
  count_reference(object, 1);
  return object;
}

template <auto Retain, auto Release>
void count_owners(cl_icd_dispatch& table) {
  intercept<Retain>(table, [](auto next, auto object) {
    count_reference(object, 1);
    return next(object);
  });
  intercept<Release>(table, [](auto next, auto object) {
    count_reference(object, -1);
    return next(object);
  });
}

void count_image_changes(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  intercept<&Table::clCreateImage>(table, [](auto next, auto... arguments) {
    cl_mem image = next(arguments...);
    const std::lock_guard lock(immortal<Census>().mutex);
    if (image != nullptr) immortal<Census>().images.insert(image);
    return image;
  });
  intercept<&Table::clSetKernelArg>(
      table, [](auto next, cl_kernel kernel, cl_uint index, size_t size, const void* value) {
        if (const auto* object = static_cast<const cl_mem*>(value);
            object != nullptr && size == sizeof(cl_mem)) {
          auto& census = immortal<Census>();
          const std::lock_guard lock(census.mutex);
          if (census.images.contains(*object)) census.images_set[kernel][index] = *object;
        }
        return next(kernel, index, size, value);
      });
  intercept<&Table::clEnqueueNDRangeKernel>(
      table, [](auto next, cl_command_queue queue, cl_kernel kernel, auto... rest) {
        cl_program program = nullptr;
        kernel_info(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
        auto& census = immortal<Census>();
        std::unique_lock lock(census.mutex);
        if (census.images_launched[program] != census.images_set[kernel])
          ++census.calls[kImageChanges];
        census.images_launched[program] = census.images_set[kernel];
        lock.unlock();
        return next(queue, kernel, rest...);
      });
}

Tally copy_of(Tally Census::*tally) {
  auto& census = immortal<Census>();
  const std::lock_guard lock(census.mutex);
  Tally copy = census.*tally;
  std::erase_if(copy, [](const auto& entry) { return entry.second == 0; });
  return copy;
}

}  // namespace

void add_census(cl_icd_dispatch& table) {
#define CALL(call) CLVIDEO_HOOK(table, call, count_call)
#define CREATION(call) CLVIDEO_HOOK(table, call, count_creation)
  CLVIDEO_ALL_CALLS(CALL)
  CLVIDEO_CREATIONS(CREATION)
#undef CREATION
#undef CALL
  using Table = cl_icd_dispatch;
  kernel_info = table.clGetKernelInfo;
  intercept<&Table::clEnqueueNDRangeKernel>(
      table, [](auto next, cl_command_queue queue, cl_kernel kernel, auto... rest) {
        std::array<char, 64> name{};
        kernel_info(kernel, CL_KERNEL_FUNCTION_NAME, name.size() - 1, name.data(), nullptr);
        add_to(&Census::calls, kLaunchPrefix + std::string(name.data()), 1);
        return next(queue, kernel, rest...);
      });
  count_image_changes(table);
  count_owners<&Table::clRetainContext, &Table::clReleaseContext>(table);
  count_owners<&Table::clRetainCommandQueue, &Table::clReleaseCommandQueue>(table);
  count_owners<&Table::clRetainMemObject, &Table::clReleaseMemObject>(table);
  count_owners<&Table::clRetainProgram, &Table::clReleaseProgram>(table);
  count_owners<&Table::clRetainKernel, &Table::clReleaseKernel>(table);
  count_owners<&Table::clRetainEvent, &Table::clReleaseEvent>(table);
  intercept<&Table::clSVMFree>(table, [](auto next, cl_context context, void* pointer) {
    count_reference(pointer, -1);
    next(context, pointer);
  });
}

Tally counted_calls() {
  return copy_of(&Census::calls);
}

Tally counted_references() {
  return copy_of(&Census::references);
}

}  // namespace clvideo::layer

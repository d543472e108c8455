// Imports of a file that can be mapped, as a mock of CUDA exports. Kernels get a copy of their own,
// so only an acquire shows them the owner's pixels, and only a release shows the owner theirs.
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <span>

#include "pose.hpp"
#include "stages.hpp"

namespace clvideo::layer {
namespace {

constexpr cl_mem_properties kOpaqueDescriptor = 0x2060;
constexpr cl_mem_properties kDeviceList = 0x2051;

cl_icd_dispatch importing_driver;
const cl_icd_dispatch* whole_layer;

struct Imports {
  std::mutex mutex;
  std::map<cl_mem, std::span<std::byte>> pages;
};

cl_mem import_file(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                   size_t size, cl_int* status) {
  const auto descriptor = static_cast<int>(properties[1]);
  struct stat file {};
  if (properties[2] != kDeviceList) abort_for("an import names no device");
  if (fstat(descriptor, &file) != 0 || static_cast<size_t>(file.st_size) != size)
    abort_for("an import's size is not its allocation's");
  cl_mem buffer = importing_driver.clCreateBuffer(context, flags, size, nullptr, status);
  if (buffer == nullptr) return nullptr;
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  close(descriptor);
  const auto forget = [](cl_mem released, void*) {
    auto& imports = immortal<Imports>();
    const std::lock_guard lock(imports.mutex);
    const std::span<std::byte> mapped = imports.pages.extract(released).mapped();
    munmap(mapped.data(), mapped.size());
  };
  importing_driver.clSetMemObjectDestructorCallback(buffer, forget, nullptr);
  const std::lock_guard lock(immortal<Imports>().mutex);
  immortal<Imports>().pages[buffer] = {static_cast<std::byte*>(pages), size};
  return buffer;
}

// Through the whole layer, so that it is counted, and can be late or fail.
template <auto Transfer>
cl_int hand_over(cl_command_queue queue, cl_uint count, const cl_mem* buffers, cl_uint waits,
                 const cl_event* list, cl_event* event) {
  cl_int status = CL_SUCCESS;
  for (cl_uint i = 0; i < count && succeeded(status); ++i) {
    auto& imports = immortal<Imports>();
    std::unique_lock lock(imports.mutex);
    if (!imports.pages.contains(buffers[i])) abort_for("what was handed over is no import");
    const std::span<std::byte> pages = imports.pages.at(buffers[i]);
    lock.unlock();
    status = (whole_layer->*Transfer)(queue, buffers[i], CL_FALSE, 0, pages.size(), pages.data(),
                                      waits, list, i + 1 == count ? event : nullptr);
  }
  return status;
}

}  // namespace

void add_external_memory(cl_icd_dispatch& table) {
  importing_driver = table;
  whole_layer = &table;
  intercept<&cl_icd_dispatch::clCreateBufferWithProperties>(
      table, [](auto next, cl_context context, const cl_mem_properties* properties,
                cl_mem_flags flags, size_t size, void* host, cl_int* status) {
        const bool imports = pose_of(importing_driver, context).external && properties != nullptr &&
                             properties[0] == kOpaqueDescriptor;
        return imports ? import_file(context, properties, flags, size, status)
                       : next(context, properties, flags, size, host, status);
      });
  intercept<&cl_icd_dispatch::clGetExtensionFunctionAddressForPlatform>(
      table, [](auto next, cl_platform_id platform, const char* name) {
        const std::map<std::string_view, void*> own{
            {"clEnqueueAcquireExternalMemObjectsKHR",
             reinterpret_cast<void*>(hand_over<&cl_icd_dispatch::clEnqueueWriteBuffer>)},
            {"clEnqueueReleaseExternalMemObjectsKHR",
             reinterpret_cast<void*>(hand_over<&cl_icd_dispatch::clEnqueueReadBuffer>)}};
        return any_pose_has(&Pose::external) && own.contains(name) ? own.at(name)
                                                                   : next(platform, name);
      });
}

}  // namespace clvideo::layer

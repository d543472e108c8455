// Intel's host memory as its GPUs have it, with no concurrent access. From a kernel's launch until
// the program has waited for its end, the pages are read-only, and a write to them is a crash.
#include <sys/mman.h>

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "pose.hpp"
#include "stages.hpp"

namespace clvideo::layer {
namespace {

constexpr size_t kPage = 4096;

cl_icd_dispatch usm_driver;
void* (*real_allocate)(cl_context, const cl_properties*, size_t, cl_uint, cl_int*);
cl_int (*real_free)(cl_context, void*);
cl_int (*real_set_argument)(cl_kernel, cl_uint, const void*);

struct HostBlock {
  void* whole;
  size_t size;
  std::vector<cl_event> kernels;
};

struct UsmChecker {
  std::mutex mutex;
  std::map<void*, HostBlock> blocks;
  std::map<cl_kernel, std::map<cl_uint, void*>> arguments;
};

cl_int open_idle_blocks(cl_int status) {
  auto& checker = immortal<UsmChecker>();
  const std::lock_guard lock(checker.mutex);
  for (auto& [pages, block] : checker.blocks) {
    const size_t ended = std::erase_if(block.kernels, [](cl_event event) {
      return has_ended(usm_driver, event) && succeeded(usm_driver.clReleaseEvent(event));
    });
    if (ended > 0 && block.kernels.empty()) mprotect(pages, block.size, PROT_READ | PROT_WRITE);
  }
  return status;
}

void* allocate_block(cl_context context, const cl_properties* properties, size_t size,
                     cl_uint alignment, cl_int* status) {
  size = (size + kPage - 1) / kPage * kPage;
  size_t room = size + kPage;
  void* whole = real_allocate(context, properties, room, alignment, status);
  void* pages = whole;
  if (whole == nullptr) return nullptr;
  std::align(kPage, size, pages, room);
  const std::lock_guard lock(immortal<UsmChecker>().mutex);
  immortal<UsmChecker>().blocks[pages] = {whole, size};
  return pages;
}

cl_int free_block(cl_context context, void* pages) {
  std::unique_lock lock(immortal<UsmChecker>().mutex);
  const auto block = immortal<UsmChecker>().blocks.extract(pages);
  lock.unlock();
  if (!block) abort_for("host USM was freed twice");
  if (!block.mapped().kernels.empty())
    abort_for("host USM was freed while the device was using it");
  return real_free(context, block.mapped().whole);
}

cl_int set_block_argument(cl_kernel kernel, cl_uint index, void* pages) {
  const std::lock_guard lock(immortal<UsmChecker>().mutex);
  immortal<UsmChecker>().arguments[kernel][index] = pages;
  return real_set_argument(kernel, index, pages);
}

template <typename Function, typename Own>
void* stand_in(Function& real, void* found, Own own) {
  real = reinterpret_cast<Function>(found);
  return reinterpret_cast<void*>(own);
}

}  // namespace

void add_usm_checker(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  usm_driver = table;
  intercept<&Table::clGetExtensionFunctionAddressForPlatform>(
      table, [](auto next, cl_platform_id platform, const char* name) {
        void* found = next(platform, name);
        const std::string_view wanted = name;
        if (found == nullptr || !any_pose_has(&Pose::integrated)) return found;
        if (wanted == "clHostMemAllocINTEL") return stand_in(real_allocate, found, allocate_block);
        if (wanted == "clMemBlockingFreeINTEL") return stand_in(real_free, found, free_block);
        if (wanted != "clSetKernelArgMemPointerINTEL") return found;
        return stand_in(real_set_argument, found, set_block_argument);
      });
  const auto forget_argument = [](auto next, cl_kernel kernel, cl_uint index, auto... value) {
    const std::lock_guard lock(immortal<UsmChecker>().mutex);
    immortal<UsmChecker>().arguments[kernel].erase(index);
    return next(kernel, index, value...);
  };
  intercept<&Table::clSetKernelArg>(table, forget_argument);
  intercept<&Table::clSetKernelArgSVMPointer>(table, forget_argument);
  intercept<&Table::clEnqueueNDRangeKernel>(table, [](auto next, cl_command_queue queue,
                                                      cl_kernel kernel, auto... rest) {
    auto& checker = immortal<UsmChecker>();
    const std::lock_guard lock(checker.mutex);
    const cl_int status = next(queue, kernel, rest...);
    for (const auto& [index, pages] : checker.arguments[kernel]) {
      if (!checker.blocks.contains(pages)) abort_for("a kernel was given freed host USM");
      HostBlock& block = checker.blocks.at(pages);
      mprotect(pages, block.size, PROT_READ);
      cl_event* own = argument_of_type<cl_event*>(rest...);
      if (own != nullptr && succeeded(status)) {
        usm_driver.clRetainEvent(block.kernels.emplace_back(*own));
      } else {
        usm_driver.clEnqueueMarkerWithWaitList(queue, 0, nullptr, &block.kernels.emplace_back());
      }
    }
    return status;
  });
  const auto then_open = [](auto next, auto... all) { return open_idle_blocks(next(all...)); };
  intercept<&Table::clFinish>(table, then_open);
  intercept<&Table::clWaitForEvents>(table, then_open);
  if (any_pose_has(&Pose::nvidia)) intercept<&Table::clGetEventInfo>(table, then_open);
}

}  // namespace clvideo::layer

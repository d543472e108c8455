// What may not throw has to go on when the host has no memory.
#include <gmock/gmock.h>

#include <cstdlib>

#include "compute/queues/fence.hpp"
#include "pipeline/reporter.hpp"
#include "support/harness.hpp"

namespace {
thread_local bool is_out_of_memory = false;
}

[[gnu::noinline]] void* operator new(size_t size) {
  void* block = is_out_of_memory ? nullptr : std::malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
[[gnu::noinline]] void operator delete(void* block) noexcept {
  std::free(block);
}
[[gnu::noinline]] void operator delete(void* block, size_t /*size*/) noexcept {
  std::free(block);
}

namespace clvideo {
namespace {

template <typename Body>
auto with_no_memory(const Body& body) {
  is_out_of_memory = true;
  const auto result = body();
  is_out_of_memory = false;
  return result;
}

TEST(NoMemory, AFenceStillReportsThatItsInputFailed) {
  const DevicePtr device = Device::open("auto");
  const auto input = std::make_shared<Fence>(*device);
  cl::UserEvent command(device->context());
  *input->next_event() = command;
  Fence frame(*device);
  frame.depend_on(input);
  command.setStatus(CL_OUT_OF_RESOURCES);
  EXPECT_FALSE(with_no_memory([&] { return frame.wait(); }));
}

TEST(NoMemory, AGuardStillPostsAnError) {
  const test::Pipeline pipeline("fakesrc ! fakesink");
  Reporter reporter(pipeline.get());
  EXPECT_EQ(with_no_memory([&] {
              return reporter.guard(size_t{0}, [] { return std::string(99, 'x').size(); });
            }),
            0);
  EXPECT_THAT(test::pop_message(pipeline.bus(), GST_MESSAGE_ERROR),
              testing::HasSubstr("ran out of memory"));
}

}  // namespace
}  // namespace clvideo

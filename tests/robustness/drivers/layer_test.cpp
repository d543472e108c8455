// The layer itself: the other tests prove nothing unless it catches what it should.
#include "robustness/own_kernel.hpp"
#include "robustness/scene.hpp"

namespace clvideo::test {
namespace {

TEST(Layer, IsLoadedAndSeesCalls) {
  in_own_process({}, [] {
    const long before = calls_starting_with("clCreateContext");
    const gst::clvideo::Context context;
    EXPECT_EQ(calls_starting_with("clCreateContext"), before + 1);
  });
}

TEST(Layer, SeesALeak) {
  in_own_process({}, [] {
    const gst::clvideo::Context context;
    layer::Tally expected = test_layer().references();
    clCreateBuffer(context.opencl_context(), CL_MEM_READ_WRITE, 64, nullptr, nullptr);
    ++expected["memory"];
    EXPECT_EQ(test_layer().references(), expected);
  });
}

TEST(Layer, AFailedCommandDoesNoWorkAndSaysSo) {
  in_own_process({}, [] {
    const OwnKernel own{gst::clvideo::Context()};
    const cl::Buffer buffer(own.context, CL_MEM_READ_WRITE, sizeof(int));
    own.queue.enqueueFillBuffer(buffer, 1, 0, sizeof(int));
    test_layer().inject({.failing_command = 1});
    cl::Event event;
    own.queue.enqueueFillBuffer(buffer, 2, 0, sizeof(int), nullptr, &event);
    int value = 0;
    own.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof value, &value);
    EXPECT_EQ(value, 1);
    EXPECT_LT(event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), 0);
  });
}

struct SvmProgram {
  static constexpr size_t kSize = 64;

  void map(cl_bool blocking = CL_TRUE, cl_map_flags flags = CL_MAP_READ | CL_MAP_WRITE) {
    clEnqueueSVMMap(own.queue(), blocking, flags, svm, kSize, 0, nullptr, nullptr);
  }
  void unmap() { clEnqueueSVMUnmap(own.queue(), svm, 0, nullptr, nullptr); }
  void run_kernel() { own.invert(svm, kSize); }
  void free() { clSVMFree(own.context(), svm); }
  volatile uint8_t& first_byte() const { return *static_cast<uint8_t*>(svm); }

  OwnKernel own{gst::clvideo::Context()};
  void* svm = clSVMAlloc(own.context(), CL_MEM_READ_WRITE, kSize, 0);
};

void expect_conviction(const char* offence, const std::function<void(SvmProgram&)>& mistake) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    enter(posing_as("integrated"));
    SvmProgram program;
    mistake(program);
  };
  EXPECT_DEATH(run(), offence);
}

TEST(SvmChecker, LetsARightProgramBe) {
  in_own_process(posing_as("integrated"), [] {
    SvmProgram program;
    program.map();
    program.first_byte() = 5;
    program.unmap();
    program.run_kernel();
    program.map();
    EXPECT_EQ(+program.first_byte(), 250);
    program.free();
  });
}

TEST(SvmChecker, CatchesFinishInPlaceOfAMap) {
  expect_conviction("host touched SVM", [](SvmProgram& program) {
    program.run_kernel();
    program.own.queue.finish();
    std::cout << int{program.first_byte()};
  });
}

TEST(SvmChecker, CatchesATouchBeforeTheMapIsAwaited) {
  expect_conviction("host touched SVM", [](SvmProgram& program) {
    program.map(CL_FALSE);
    program.first_byte() = 1;
  });
}

TEST(SvmChecker, CatchesAWriteThroughAMapForReading) {
  expect_conviction("host touched SVM", [](SvmProgram& program) {
    program.map(CL_TRUE, CL_MAP_READ);
    program.first_byte() = 1;
  });
}

TEST(SvmChecker, CatchesAKernelOnMappedMemory) {
  expect_conviction("mapped on the host", [](SvmProgram& program) {
    program.map();
    program.run_kernel();
  });
}

TEST(SvmChecker, CatchesAMapThatOvertakesAKernel) {
  expect_conviction("mapped while the device was using it", [](SvmProgram& program) {
    test_layer().inject({.only = "Kernel", .shortest_delay = 60s});
    program.run_kernel();
    program.own.queue = cl::CommandQueue(program.own.context);
    program.map();
  });
}

TEST(SvmChecker, CatchesFreeingMemoryInUse) {
  expect_conviction("freed while the device was using it", [](SvmProgram& program) {
    test_layer().inject({.shortest_delay = 60s});
    program.run_kernel();
    program.free();
  });
}

}  // namespace
}  // namespace clvideo::test

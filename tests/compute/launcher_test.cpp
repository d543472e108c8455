#include "compute/launch/launcher.hpp"

#include <gmock/gmock.h>

namespace clvideo {
namespace {

constexpr int kSide = 40;

// Paints the first `y + 1` samples of each row, as a job of its own.
Plan staircase(int rows) {
  Fill fill{.codes = {7}};
  for (int y = 0; y < rows; ++y) fill.jobs.push_back({{{0, std::min(y + 1, kSide)}, {y, y + 1}}});
  return {{{{}, View::packed(Surface::output, 0, 1, 1), fill}}};
}

class AHurriedLauncher : public testing::Test {
 protected:
  void prepare(const Plan& plan, int times = 1) {
    const std::array shapes{PlaneShape{kSide, kSide}};
    const Launcher::Task task{
        std::make_shared<Plan>(plan), {.output = {{shapes[0], 0, kSide}}}, {shapes, shapes, {}}};
    kernels_.build(programs_for(plan, task.types, device_->info()));
    for (int i = 0; i < times; ++i) EXPECT_THAT(launcher_.prepare(task, true), testing::IsEmpty());
  }

  std::vector<uint8_t> run() {
    std::vector<uint8_t> samples(size_t{kSide} * kSide);
    const cl::Buffer output(device_->context(), CL_MEM_COPY_HOST_PTR, samples.size(),
                            samples.data());
    LaneQueue queue(device_->context(), device_->handle());
    Fence fence(device_);
    launcher_.enqueue_tables(queue, fence);
    launcher_.launch(queue, {}, output(), fence, true);
    queue.enqueueReadBuffer(output, CL_TRUE, 0, samples.size(), samples.data());
    return samples;
  }

 private:
  // On most GPUs the tables are waited for, and so packed at once.
  DevicePtr device_ = Device::open("cpu");
  Kernels kernels_{device_, std::make_shared<Counters>(), false};
  Launcher launcher_{device_, kernels_};
};

TEST_F(AHurriedLauncher, RunsEachPlanWhoeverPacksIt) {
  for (int rows = kSide; rows > 0; --rows) {
    prepare(staircase(rows));
    std::vector<uint8_t> expected;
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x) expected.push_back(y < rows && x <= y ? 7 : 0);
    }
    ASSERT_EQ(run(), expected) << rows;
  }
}

TEST_F(AHurriedLauncher, LeavesPackingAndItsFailureForLater) {
  prepare(staircase(kSide + 1));
  EXPECT_THROW(run(), std::logic_error);
}

TEST_F(AHurriedLauncher, DoesNotTakeATaskThatItDroppedForPacked) {
  prepare(staircase(kSide + 1), 2);
  EXPECT_THROW(run(), std::logic_error);
}

}  // namespace
}  // namespace clvideo

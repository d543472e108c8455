// Drivers read their environment once, so each test sets its scene in a process of its own.
#pragma once

#include <gmock/gmock.h>

#include <chrono>
#include <functional>
#include <map>
#include <string>

#include "layer/control.hpp"

namespace clvideo::test {

using namespace std::chrono_literals;
using Environment = std::map<std::string, std::string>;  // an empty value unsets

bool has_nvidia_gpu();
// CLVIDEO_INTEL_RUNTIME names a folder of drivers, which then takes the place of PoCL.
bool is_on_intels_runtime();
// PoCL in this pose or, given "", the machine's own drivers as they are.
Environment posing_as(const std::string& pose);
// NVIDIA's own where the machine has one, and else PoCL posing.
Environment on_a_discrete_gpu();
// For the process that is to run a test's body. One that hangs is ended.
void enter(const Environment& environment);
// Fails the test if `body` fails, throws, crashes or hangs.
void in_own_process(const Environment& environment, const std::function<void()>& body);

// Throws if the ICD loader did not load the layer.
const layer::Control& test_layer();
long calls_starting_with(const std::string& prefix);
long launches_of(const std::string& kernel);

std::chrono::milliseconds time_of(const std::function<void()>& action);

// A folder that goes when this does.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// A suite that runs once for each way in which frames are stored: fine or coarse SVM, mapped
// buffers, and pinned memory with images or with buffers. NVIDIA's is the one that is polled.
class OnEveryDevice : public testing::TestWithParam<const char*> {
 protected:
  static void on_device(const std::function<void()>& body) {
    in_own_process(posing_as(GetParam()), body);
  }
};

std::string name_for_pose(std::string pose);

#define INSTANTIATE_FOR_EVERY_DEVICE(Suite)                                          \
  INSTANTIATE_TEST_SUITE_P(, Suite,                                                  \
                           testing::Values("", "integrated", "integrated,opencl12",  \
                                           "discrete,nvidia", "discrete,no-images"), \
                           [](const auto& pose) { return name_for_pose(pose.param); })

}  // namespace clvideo::test

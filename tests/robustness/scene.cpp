#include "robustness/scene.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>

#include "gst/clvideo/clvideo.h"

namespace clvideo::test {
namespace {

// GoogleTest prints nothing in a death test's process, but shows the parent its stderr.
[[noreturn]] void run_and_exit(const Environment& environment, const std::function<void()>& body) {
  enter(environment);
  try {
    body();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
  std::exit(result.Failed() ? EXIT_FAILURE : EXIT_SUCCESS);
}

}  // namespace

bool has_nvidia_gpu() {
  return std::filesystem::exists("/dev/nvidiactl");
}

bool is_on_intels_runtime() {
  return g_getenv("CLVIDEO_INTEL_RUNTIME") != nullptr;
}

Environment posing_as(const std::string& pose) {
  if (pose.empty()) return {};
  return {{"CLVIDEO_LAYER_POSE", pose},
          {"OCL_ICD_VENDORS", is_on_intels_runtime() ? g_getenv("CLVIDEO_INTEL_RUNTIME")
                                                     : "/etc/OpenCL/vendors/pocl.icd"},
          {"GST_CLVIDEO_DEVICE", ""}};
}

Environment on_a_discrete_gpu() {
  return posing_as(has_nvidia_gpu() ? "" : "discrete");
}

void enter(const Environment& environment) {
  alarm(150);
  // A preloaded sanitizer would find fault with the linker that PoCL runs.
  g_unsetenv("LD_PRELOAD");
  for (const auto& [name, value] : environment) {
    if (value.empty()) {
      g_unsetenv(name.c_str());
    } else {
      g_setenv(name.c_str(), value.c_str(), TRUE);
    }
  }
}

void in_own_process(const Environment& environment, const std::function<void()>& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(run_and_exit(environment, body), testing::ExitedWithCode(EXIT_SUCCESS), "");
}

const layer::Control& test_layer() {
  static const auto* const control = [] {
    cl_uint platforms = 0;
    clGetPlatformIDs(0, nullptr, &platforms);
    const char* path = g_getenv("OPENCL_LAYERS");
    void* library = path != nullptr ? dlopen(path, RTLD_NOW | RTLD_NOLOAD) : nullptr;
    if (library == nullptr) throw std::runtime_error("OPENCL_LAYERS did not load the test layer");
    return static_cast<const layer::Control*>(dlsym(library, layer::kControlSymbol));
  }();
  return *control;
}

long calls_starting_with(const std::string& prefix) {
  long total = 0;
  for (const auto& [name, count] : test_layer().calls()) {
    if (name.starts_with(prefix)) total += count;
  }
  return total;
}

long launches_of(const std::string& kernel) {
  return test_layer().calls()[layer::kLaunchPrefix + kernel];
}

std::chrono::milliseconds time_of(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
}

ScratchFolder::ScratchFolder() {
  g_autofree gchar* made = g_dir_make_tmp("clvideo-test-XXXXXX", nullptr);
  path_ = made;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string name_for_pose(std::string pose) {
  std::ranges::replace_if(
      pose, [](char letter) { return g_ascii_isalnum(letter) == 0; }, '_');
  return pose.empty() ? "native" : pose;
}

}  // namespace clvideo::test

// Machines that are not set up as the developer's is.
#include <filesystem>
#include <fstream>

#include "compute/device/opencl.hpp"
#include "robustness/checked_stream.hpp"
#include "robustness/scene.hpp"

namespace clvideo::test {
namespace {

TEST(Installation, AnUnwritableHomeDoesNoHarm) {
  in_own_process(posing_as("cpu"), [] {
    const ScratchFolder temporary;
    // Not even root can make a folder under a file.
    enter({{"HOME", "/dev/null/home"},
           {"XDG_CACHE_HOME", ""},
           {"POCL_CACHE_DIR", ""},
           {"TMPDIR", temporary.path()}});
    EXPECT_TRUE(is_complete(CheckedStream(source_of(2) + " ! clblur ! fakesink").run(), 2));
  });
}

TEST(Installation, WithoutPoclTheEnvironmentIsLeftAlone) {
  in_own_process(posing_as("cpu"), [] {
    const ScratchFolder empty;
    enter({{"XDG_CACHE_HOME", "/dev/null/cache"},
           {"POCL_CACHE_DIR", ""},
           {"TMPDIR", empty.path()},
           {"OCL_ICD_VENDORS", empty.path()}});
    EXPECT_THAT(Pipeline("videotestsrc num-buffers=1 ! clblur ! fakesink").run(),
                testing::HasSubstr("No OpenCL device"));
    EXPECT_EQ(std::getenv("POCL_CACHE_DIR"), nullptr);
    EXPECT_TRUE(std::filesystem::is_empty(empty.path()));
  });
}

TEST(Installation, AFallbackCacheThatOthersCanWriteIsNotUsed) {
  in_own_process(posing_as("cpu"), [] {
    const ScratchFolder temporary;
    const std::string planted = temporary.path() + "/clvideo-pocl-" + std::to_string(geteuid());
    std::filesystem::create_directory(planted);
    std::filesystem::permissions(planted, std::filesystem::perms::all);
    enter({{"XDG_CACHE_HOME", "/dev/null/cache"},
           {"POCL_CACHE_DIR", ""},
           {"TMPDIR", temporary.path()}});
    EXPECT_EQ(Pipeline("videotestsrc num-buffers=1 ! clblur sigma=0 ! fakesink").run(), "");
    EXPECT_TRUE(std::filesystem::is_empty(planted));
  });
}

class TwoDrivers : public testing::TestWithParam<bool> {};

TEST_P(TwoDrivers, GiveTheSameDeviceInEitherOrder) {
  // Oclgrind, which would pass for a discrete GPU, poses as a second CPU.
  in_own_process(posing_as("cpu"), [] {
    const ScratchFolder vendors;
    for (const char* name : {"/a.icd", "/b.icd"}) std::ofstream(vendors.path() + name).flush();
    // The loader takes the files in the folder's own order.
    bool pocl = GetParam();
    for (const auto& file : std::filesystem::directory_iterator(vendors.path())) {
      std::ofstream(file.path()) << (pocl ? "libpocl.so.2"
                                          : "/usr/lib/oclgrind/liboclgrind-rt-icd.so");
      pocl = !pocl;
    }
    enter({{"OCL_ICD_VENDORS", vendors.path()}, {"OCL_ICD_PLATFORM_SORT", "none"}});
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    ASSERT_EQ(platforms.size(), 2);
    ASSERT_EQ(platforms[GetParam() ? 1 : 0].getInfo<CL_PLATFORM_NAME>(), "Oclgrind");

    const auto chosen = [](const char* element) {
      return text_of(Harness(element, raw_caps("GRAY8", 8, 8)).element(), "device");
    };
    EXPECT_THAT(chosen("clblur"), testing::Not(testing::HasSubstr("Oclgrind")));
    EXPECT_THAT(chosen("clblur device=1"), testing::HasSubstr("Oclgrind"));
  });
}

INSTANTIATE_TEST_SUITE_P(, TwoDrivers, testing::Bool(),
                         [](const auto& order) { return order.param ? "PoclFirst" : "PoclLast"; });

}  // namespace
}  // namespace clvideo::test

#include "compute/device/pocl_cache.hpp"

#include <glib.h>
#include <gmock/gmock.h>

#include <span>

namespace clvideo {
namespace {

TEST(PoclCache, IsNamedWithoutTouchingTheListThatOtherThreadsRead) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto holds = [] {
    setenv("XDG_CACHE_HOME", "/dev/null/cache", 1);
    setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    unsetenv("POCL_CACHE_DIR");
    const std::span list(environ, g_strv_length(environ) + 1);
    const std::vector before(list.begin(), list.end());
    ensure_writable_pocl_cache();
    return std::getenv("POCL_CACHE_DIR") != nullptr && environ != list.data() &&
           std::ranges::equal(list, before);
  };
  EXPECT_EXIT(_exit(holds() ? 0 : 1), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace clvideo

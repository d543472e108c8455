#include "compute/host/workers.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>
#include <mutex>
#include <set>
#include <thread>

#include "compute/host/cores.hpp"

namespace clvideo {
namespace {

bool has_one_core() {
  const cpu_set_t cores = cores_of_process();
  return CPU_COUNT(&cores) == 1 || cpu_quota() == 1;
}

// The workers are made once for a process.
void expect_in_new_process(bool (*holds)()) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(_exit(holds() ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST(Workers, UseEveryCoreThoughTheFirstCallerIsPinned) {
  expect_in_new_process([] {
    std::atomic<bool> was_helped = false;
    std::jthread([&] {
      cpu_set_t cores{};
      CPU_SET(sched_getcpu(), &cores);
      sched_setaffinity(0, sizeof cores, &cores);
      in_parallel(200, 2, [&](int /*part*/) {
        cpu_set_t own{};
        sched_getaffinity(0, sizeof own, &own);
        if (CPU_COUNT(&own) > 1) was_helped = true;
        if (!was_helped) std::this_thread::sleep_for(std::chrono::milliseconds(10));
      });
    }).join();
    return was_helped != has_one_core();
  });
}

TEST(Workers, ThatCannotStartLeaveTheWorkToTheCaller) {
  expect_in_new_process([] {
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, size_t{1} << 60);
    pthread_setattr_default_np(&impossible);
    int runs = 0;
    in_parallel(8, 4, [&](int /*part*/) { ++runs; });
    return runs == 8;
  });
}

TEST(CpuQuota, IsTheLeastOnTheWayUpInEitherVersion) {
  const auto quota_with = [](const std::map<std::string, std::string>& files) {
    const std::filesystem::path root = testing::TempDir() + "quota" + std::to_string(getpid());
    for (const auto& [name, content] : files) {
      std::filesystem::create_directories((root / name).parent_path());
      std::ofstream(root / name) << content << '\n';
    }
    const std::optional<int> quota = cpu_quota(root);
    std::filesystem::remove_all(root);
    return quota;
  };
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/a/b"},
                        {"sys/fs/cgroup/a/b/cpu.max", "max 100000"},
                        {"sys/fs/cgroup/a/cpu.max", "250000 100000"},
                        {"sys/fs/cgroup/cpu.max", "800000 100000"}}),
            3);
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "5:memory:/docker/x\n4:cpu,cpuacct:/docker/x"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"}}),
            1);
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "max 100000"}}),
            std::nullopt);
}

TEST(Workers, RunEachPartOnceForEveryCallerAndLast) {
  std::mutex mutex;
  std::set<pid_t> threads;
  std::vector<std::jthread> callers(3);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int parts = 0; parts < 60; ++parts) {
        std::vector<int> runs(parts);
        in_parallel(parts, 4, [&](int part) {
          ++runs[part];
          std::this_thread::sleep_for(std::chrono::microseconds(10));
          const std::lock_guard lock(mutex);
          threads.insert(gettid());
        });
        ASSERT_THAT(runs, testing::Each(1));
      }
    });
  }
  callers.clear();
  EXPECT_LE(threads.size(), 3 + 3 * 3);
  EXPECT_GE(threads.size(), has_one_core() ? 3 : 4);
}

TEST(Workers, HandAnExceptionToTheCaller) {
  EXPECT_THROW(in_parallel(50, 4,
                           [](int part) {
                             if (part % 7 == 6) throw std::bad_alloc();
                           }),
               std::bad_alloc);
}

}  // namespace
}  // namespace clvideo

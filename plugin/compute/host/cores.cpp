#include "compute/host/cores.hpp"

#include <unistd.h>

#include <fstream>

#include "base/geometry.hpp"

namespace clvideo {
namespace {

// With no limit, version 2 says "max" and version 1 says -1.
std::optional<int> quota_of_group(const std::filesystem::path& group) {
  int64_t time = 0;
  int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> time >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> time;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (time <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<int64_t>(divide_up(time, period), CPU_SETSIZE));
}

}  // namespace

cpu_set_t cores_of_process() {
  cpu_set_t all{};
  for (const pid_t thread : {getpid(), 0}) {
    cpu_set_t own{};
    sched_getaffinity(thread, sizeof own, &own);
    CPU_OR(&all, &all, &own);
  }
  return all;
}

std::optional<int> cpu_quota(const std::filesystem::path& root) {
  std::optional<int> least;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, name; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, name);) {
    // A limit on any group above counts too, and a container's own group is mounted as the top.
    for (auto group = std::filesystem::path(name).relative_path();; group = group.parent_path()) {
      const std::optional<int> quota = quota_of_group(root / "sys/fs/cgroup" / controllers / group);
      if (quota && (!least || quota < least)) least = quota;
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace clvideo

#pragma once

#include <sched.h>

#include <filesystem>
#include <optional>

namespace clvideo {

// Those of the main thread and of the caller, either of which an application may have pinned.
cpu_set_t cores_of_process();

// How many cores' time the process's control groups allow, rounded up. `root` holds proc and sys.
std::optional<int> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace clvideo

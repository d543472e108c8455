#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace clvideo {

enum class Phase { upload, kernel, download, other };

// An element's statistics. Its frames share them, because a download can come after it has gone.
struct Counters {
  std::atomic<uint64_t> frames = 0;
  std::atomic<uint64_t> uploads = 0;
  std::atomic<uint64_t> downloads = 0;
  std::atomic<uint64_t> host_copies = 0;
  std::atomic<uint64_t> imports = 0;
  std::atomic<uint64_t> exports = 0;
  std::atomic<uint64_t> programs_built = 0;
  std::array<std::atomic<uint64_t>, 3> nanoseconds{};  // by Phase
};

}  // namespace clvideo

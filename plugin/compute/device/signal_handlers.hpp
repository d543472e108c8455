#pragma once

#include <array>
#include <csignal>

namespace clvideo {

// PoCL's LLVM takes over a dozen signals when the driver starts or first compiles, as if it were
// the whole program. This gives them back when it goes.
class KeepSignalHandlers {
 public:
  KeepSignalHandlers();
  ~KeepSignalHandlers();
  KeepSignalHandlers(const KeepSignalHandlers&) = delete;
  KeepSignalHandlers& operator=(const KeepSignalHandlers&) = delete;

 private:
  std::array<struct sigaction, SIGSYS + 1> before_{};  // by number; none later is touched
};

}  // namespace clvideo

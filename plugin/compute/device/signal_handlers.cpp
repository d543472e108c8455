#include "compute/device/signal_handlers.hpp"

#include <dlfcn.h>

#include <iterator>
#include <string_view>

namespace clvideo {
namespace {

bool is_in_library(const struct sigaction& action, std::string_view name) {
  Dl_info found{};
  if (dladdr(reinterpret_cast<void*>(action.sa_handler), &found) == 0) return false;
  const std::string_view path = found.dli_fname;
  return path.substr(path.rfind('/') + 1).starts_with(name);
}

}  // namespace

KeepSignalHandlers::KeepSignalHandlers() {
  for (int number = 1; number < std::ssize(before_); ++number)
    sigaction(number, nullptr, &before_[number]);
}

// Any other change was the application's own, on another thread.
KeepSignalHandlers::~KeepSignalHandlers() {
  for (int number = 1; number < std::ssize(before_); ++number) {
    const struct sigaction& before = before_[number];
    struct sigaction now {};
    if (sigaction(number, nullptr, &now) != 0 || now.sa_handler == before.sa_handler) continue;
    // PoCL's own lets an application's kernels divide by zero, so it may fill a vacancy.
    const bool is_usurped = is_in_library(now, "libLLVM") ||
                            (is_in_library(now, "libpocl") && before.sa_handler != SIG_DFL);
    if (is_usurped) sigaction(number, &before, nullptr);
  }
}

}  // namespace clvideo

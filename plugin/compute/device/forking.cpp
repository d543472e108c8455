#include "compute/device/forking.hpp"

#include <pthread.h>

#include <atomic>

#include "base/error.hpp"

namespace clvideo {
namespace {

std::atomic<bool> in_forked_child = false;

}  // namespace

void check_not_forked() {
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
  if (!is_forked()) return;
  throw Error(Failure::unsupported,
              "This process was forked from one that had used OpenCL, and drivers do not survive "
              "that. Spawn it instead (in Python, multiprocessing.get_context(\"spawn\")), or fork "
              "before the first clvideo element starts.");
}

bool is_forked() {
  return in_forked_child;
}

}  // namespace clvideo

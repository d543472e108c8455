#pragma once

#include <chrono>

namespace clvideo {

// For what is likely to happen sooner than a thread could sleep and wake.
template <typename Condition>
void spin_while(std::chrono::microseconds longest, const Condition& condition) {
  if (!condition()) return;
  const auto end = std::chrono::steady_clock::now() + longest;
  while (condition() && std::chrono::steady_clock::now() < end) {
#ifdef __x86_64__
    __builtin_ia32_pause();  // leaves the core to its other thread
#endif
  }
}

}  // namespace clvideo

#pragma once

#include <atomic>

#include "compute/watch_list.hpp"

namespace clvideo {

struct PosedCommands final : Watched {
  bool poll() noexcept override {
    ++polls;
    return has_ended;
  }
  void let_go() noexcept override {
    ++times_let_go;
    times_let_go.notify_one();
  }

  std::atomic<bool> has_ended = false;
  std::atomic<int> polls = 0;
  std::atomic<int> times_let_go = 0;
};

}  // namespace clvideo

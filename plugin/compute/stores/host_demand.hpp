#pragma once

#include <atomic>

namespace clvideo {

// Whether the host has lately been mapping frames that were meant to stay on the device. While it
// has, the next are better downloaded before it asks. Safe from any thread.
class HostDemand {
 public:
  void note_map() { frames_left_ = kPatience; }
  // Once for each frame, from the thread that makes them.
  bool wants_next_frame() {
    if (frames_left_ <= 0) return false;
    --frames_left_;
    return true;
  }

 private:
  static constexpr int kPatience = 4;

  std::atomic<int> frames_left_ = 0;
};

}  // namespace clvideo

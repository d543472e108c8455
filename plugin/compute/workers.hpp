#pragma once

#include <functional>
#include <memory>

namespace clvideo {

// Runs `work` for each part from 0 up, on the caller's thread and on lasting ones that the whole
// process shares, `most_threads` in all. Returns when every part has run. If any threw, it throws
// the first.
void in_parallel(int parts, int most_threads, const std::function<void(int part)>& work);

struct Batch;

// Brief work that one of those threads begins, unless whoever needs it gets there first.
class HeadStart {
 public:
  explicit HeadStart(std::function<void()> work);
  // Waits for the work only if it is under way.
  ~HeadStart();
  HeadStart(const HeadStart&) = delete;
  HeadStart& operator=(const HeadStart&) = delete;

  // Returns when the work has run, and throws what it threw.
  void finish();

 private:
  std::function<void(int)> work_;
  std::unique_ptr<Batch> batch_;
};

}  // namespace clvideo

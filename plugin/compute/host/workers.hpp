#pragma once

#include <functional>

namespace clvideo {

// Runs `work` for each part from 0 up, on the caller's thread and on lasting ones that the whole
// process shares, `most_threads` in all. Returns when every part has run. If any threw, it throws
// the first.
void in_parallel(int parts, int most_threads, const std::function<void(int part)>& work);

}  // namespace clvideo

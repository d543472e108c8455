#pragma once

#include <string>

namespace clvideo::test {

constexpr int kClipFrames = 60;

// A 16:9 H.264 file with B-frames, in which everything moves. It is made with x264enc unless
// CLVIDEO_CLIPS, or else the user's cache, has it. Throws if it cannot be made.
std::string h264_clip(int height);

}  // namespace clvideo::test

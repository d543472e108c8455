// What an input really holds, found by reading it once. Its header may say otherwise.
#pragma once

#include <gst/video/video.h>

#include <vector>

#include "base/geometry.hpp"
#include "media/demuxer.hpp"

namespace clvideo::command {

// As of the track's first frame.
struct VideoFacts {
  GstVideoOrientationMethod turn = GST_VIDEO_ORIENTATION_IDENTITY;
  double width = 0;  // upright, in square pixels
  double height = 0;
  double peak = 0;  // of PQ in nits, if it is stated
  bool is_bottom_field_first = false;
  Time start{};
};

struct SoundFacts {
  int rate = 0;
  int channels = 0;  // the most that it ever has
  bool is_as_declared = true;
};

// By the tracks' indices. A track with no frame is in neither map.
struct Survey {
  std::map<int, VideoFacts> videos;
  std::map<int, SoundFacts> sounds;
  size_t streams = 0;  // with those that begin in the middle of the file
  Time end{};
  bool has_more_pages = false;  // of a TIFF, which FFmpeg does not read
};

enum class Depth { first_pictures, without_sound, with_sound };
// Throws if there is no picture, or none that can be shown rightly.
Survey survey_of(const std::filesystem::path& path, Depth depth);

}  // namespace clvideo::command

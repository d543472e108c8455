// Reads a file, filters its pictures, and writes it again.
#pragma once

#include "video_reader.hpp"

namespace clvideo::command {

struct Treatment {
  const char* activity;
  std::vector<Stage> stages;
  std::function<void(AVFrame&, Time)> draw;
  // Subtitles, chapters, tags and fonts.
  bool keeps_extras = false;
};

// How deep the survey for transcode() has to go.
Depth depth_for(const Container& container, bool keeps_sound);

void transcode(const fs::path& input, const Survey& survey, const fs::path& output,
               const Container& container, const Treatment& treatment, const Options& options,
               Report& report);

}  // namespace clvideo::command

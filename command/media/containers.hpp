// The kinds of file that are written.
#pragma once

#include <filesystem>
#include <vector>

#include "media/av.hpp"

namespace clvideo::command {

struct Container {
  const char* muxer;
  const char* video_encoder;
  const char* sound_encoder = nullptr;  // a picture has none
  const char* subtitle_encoder = nullptr;
  // The sound and subtitles that it takes and that players expect in it, by their codecs' names.
  std::string copied;

  bool is_picture() const { return sound_encoder == nullptr; }
  bool takes(AVCodecID codec) const;
};

constexpr const char* kWrittenExtensions = ".mp4, .m4v, .mov, .mkv, .webm, .ts, .jpg or .png";
// By the extension. Null if it is none of those.
const Container* container_of(const std::filesystem::path& file);

}  // namespace clvideo::command

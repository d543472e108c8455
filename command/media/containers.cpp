#include "media/containers.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace clvideo::command {

bool Container::takes(AVCodecID codec) const {
  return std::ranges::count(split(copied, ' '), avcodec_get_name(codec)) > 0;
}

const Container* container_of(const std::filesystem::path& file) {
  static const std::string common = "aac mp2 mp3 ac3 eac3 ";
  static const std::string pcm =
      "pcm_u8 pcm_s16le pcm_s16be pcm_s24le pcm_s24be pcm_s32le pcm_f32le ";
  static const Container mp4{"mp4", "libx264", "aac", "mov_text",
                             common + "alac opus dts mov_text"};
  static const Container jpeg{"image2pipe", "mjpeg"};
  static const std::map<std::string, Container> all{
      {".mp4", mp4},
      {".m4v", mp4},
      {".mov", {"mov", "libx264", "aac", "mov_text", common + pcm + "alac mov_text"}},
      {".mkv",
       {"matroska", "libx264", "aac", "ass",
        common + pcm +
            "alac opus vorbis flac dts truehd subrip ass webvtt dvd_subtitle dvb_subtitle "
            "hdmv_pgs_subtitle ttf otf"}},
      {".webm", {"webm", "libvpx-vp9", "libopus", "webvtt", "opus vorbis webvtt"}},
      {".ts", {"mpegts", "libx264", "aac", nullptr, common + "opus dts dvb_subtitle dvb_teletext"}},
      {".jpg", jpeg},
      {".jpeg", jpeg},
      {".png", {"image2pipe", "png"}}};
  const auto found = all.find(lower_case(file.extension().string()));
  return found != all.end() ? &found->second : nullptr;
}

}  // namespace clvideo::command

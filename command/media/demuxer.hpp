// An input's packets, on one clock that starts with the file and does not jump.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>

#include "media/av.hpp"

namespace clvideo::command {

[[noreturn]] void throw_damaged(const std::string& sign);

class Demuxer {
 public:
  explicit Demuxer(const std::filesystem::path& path);

  AVFormatContext& file() const { return *file_; }
  std::span<AVStream*> streams() const { return {file_->streams, file_->nb_streams}; }
  // Null at the end. Throws if the file is damaged or cut off.
  AvPtr<AVPacket> read();
  // Of the packets so far.
  Time end() const { return end_; }
  // What is added to the file's own times.
  Time shift() const { return shift_; }
  // Skips to a keyframe well before that time, if the container has an index of them.
  void seek(Time time);

 private:
  struct Clock {
    Time last{};
    Time next{};
    int packets = 0;
  };

  bool may_jump() const { return (file_->iformat->flags & AVFMT_TS_DISCONT) != 0; }
  void retime(AVPacket& packet);
  void check_whole() const;

  std::filesystem::path path_;
  AvPtr<AVFormatContext> file_;
  Time shift_{};
  Time end_{};
  bool has_skipped_ = false;
  std::map<int, Clock> clocks_;
};

}  // namespace clvideo::command

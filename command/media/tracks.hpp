// What becomes of the packets of a track.
#pragma once

#include "media/muxer.hpp"
#include "media/survey.hpp"

namespace clvideo::command {

class TrackWriter {
 public:
  TrackWriter() = default;
  TrackWriter(const TrackWriter&) = delete;
  TrackWriter& operator=(const TrackWriter&) = delete;
  virtual ~TrackWriter() = default;

  virtual void take(AVPacket& packet) = 0;
  virtual void finish() {}
};

// Each of these adds one stream to the muxer.
std::unique_ptr<TrackWriter> copied_track(const AVStream& input, Muxer& output);
std::unique_ptr<TrackWriter> encoded_sound(const AVStream& input, const SoundFacts& facts,
                                           Muxer& output);
// Null unless the subtitles are text, and the container has a form for that.
std::unique_ptr<TrackWriter> encoded_subtitles(const AVStream& input, Muxer& output);

}  // namespace clvideo::command

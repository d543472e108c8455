#pragma once

#include "filter.hpp"
#include "media/decoder.hpp"
#include "report.hpp"

namespace clvideo::command {

// The even size of a track's upright picture. Sides that are `wanted` take its shape with them.
Size output_size(const VideoFacts& facts, Size wanted = {});

// Decodes a video track, and filters its frames: upright, progressive and of one size and format
// first, and then through more stages. Their times count from the first frame.
class VideoReader {
 public:
  struct Request {
    Size size;
    std::string format;  // as fields of caps
    std::vector<Stage> stages;
    std::optional<Time> only;  // the time of the one frame that is wanted
  };

  VideoReader(Demuxer& input, int index, const VideoFacts& facts, const Options& options,
              const Request& request, Filter::Sink sink, Report& report);

  void take(const AVPacket& packet);
  bool wants_more() const { return !has_the_one_; }
  void finish();

 private:
  void on_frame(AVFrame& frame);
  void push(AVFrame& frame);
  Time time_in_track(const AVFrame& frame) const;

  AVFormatContext& file_;
  AVStream& stream_;
  Time start_;
  std::optional<Time> only_;
  Report& report_;
  Decoder decoder_;
  FrameWrapper wrapper_;
  Filter filter_;
  AvPtr<AVFrame> candidate_;  // the last before the wanted time
  bool has_the_one_ = false;
};

}  // namespace clvideo::command

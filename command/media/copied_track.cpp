#include "media/tracks.hpp"

namespace clvideo::command {
namespace {

class CopiedTrack final : public TrackWriter {
 public:
  CopiedTrack(const AVStream& input, Muxer& output)
      : tick_(input.time_base), output_(output), stream_(output.add_copied(input)) {}

  void take(AVPacket& packet) override {
    // An MP4 may hold sound that was trimmed off. A decoder needs one packet of it to start.
    if (packet.pts != AV_NOPTS_VALUE &&
        (packet.pts < 0 ? packet.pts + 2 * packet.duration <= 0
                        : (packet.flags & AV_PKT_FLAG_DISCARD) != 0))
      return;
    output_.write(packet, tick_, stream_);
  }

 private:
  AVRational tick_;
  Muxer& output_;
  const AVStream& stream_;
};

}  // namespace

std::unique_ptr<TrackWriter> copied_track(const AVStream& input, Muxer& output) {
  return std::make_unique<CopiedTrack>(input, output);
}

}  // namespace clvideo::command

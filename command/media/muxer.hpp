#pragma once

#include <map>
#include <mutex>

#include "media/containers.hpp"

namespace clvideo::command {

// Writes an output's packets, from any thread.
class Muxer {
 public:
  Muxer(const std::filesystem::path& path, const Container& container);

  AVFormatContext& file() const { return *file_; }
  const Container& container() const { return container_; }
  // An encoder by its name, to be set up and then given to add_encoded().
  AvPtr<AVCodecContext> new_encoder(const std::string& name, AVMediaType kind) const;
  AVStream& add_encoded(AVCodecContext& encoder);
  AVStream& add_copied(const AVStream& original);

  void start();
  // Its times are in units of `tick`.
  void write(AVPacket& packet, AVRational tick, const AVStream& stream);
  // Null drains the encoder. `label` may amend each packet.
  void encode(AVCodecContext& encoder, const AVFrame* frame, const AVStream& stream,
              const std::function<void(AVPacket&)>& label = {});
  void finish();

 private:
  AVStream& add_stream(AVRational tick);

  const Container& container_;
  AvPtr<AVFormatContext> file_;
  std::mutex mutex_;
  std::map<int, int64_t> last_times_;
};

}  // namespace clvideo::command

#pragma once

#include <gst/video/video.h>

#include <mutex>

#include "elements/caps/colorimetry.hpp"
#include "elements/common/frame_holder.hpp"

namespace clvideo {

// What one pad gets under one set of caps.
struct PadStream {
  explicit PadStream(GstCaps* caps) : stream(caps), holder(caps) {}

  // Null if the colours need no more than a matrix.
  std::shared_ptr<const ColorTransform> transform_to(const GstVideoColorimetry& output);

  Stream stream;
  FrameHolder holder;

 private:
  std::optional<GstVideoColorimetry> transformed_to_;
  std::shared_ptr<const ColorTransform> transform_;
};
using PadStreamPtr = std::shared_ptr<PadStream>;

// Knows the caps of a pad's buffers, and keeps one that repeats on the device. The base class may
// go on showing a buffer after other caps have come.
class PadFrames {
 public:
  void set_caps(GstCaps* caps);
  // Of the buffers to come. Null before any caps.
  PadStreamPtr latest() const;
  // For each buffer before the base class takes it. `current` is only compared.
  void on_arrival(GstBuffer* buffer, const GstBuffer* current);
  // Of the base class's current buffer.
  PadStreamPtr stream_of(const GstBuffer* buffer) const;

  // That buffer's picture, from the device if it has been shown before or is likely to be again.
  // It is good until the next call.
  InputFrame frame_of(GstBuffer* buffer, PadStream& from, const GstVideoInfo& output,
                      DeviceLink& link, const DeviceSettings& settings);
  // For a buffer that is not shown.
  void let_go_unless(GstBuffer* buffer);
  // The next buffer counts as a stream's first.
  void forget_pixels();
  void reset();

 private:
  // Only ever compared, so that no buffer is kept from its pool.
  struct Arrival {
    const GstBuffer* buffer;
    PadStreamPtr stream;
  };

  mutable std::mutex mutex_;
  PadStreamPtr latest_;
  std::vector<Arrival> arrivals_;

  const GstMemory* shown_memory_ = nullptr;
  bool has_repeated_ = true;
  // While this is referred to, nobody can write to it.
  BufferPtr original_;
  HeldFrame held_;
};

}  // namespace clvideo

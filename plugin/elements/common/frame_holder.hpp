// Frames that several plans read, and that are therefore copied to the device once.
#pragma once

#include "elements/common/device_link.hpp"
#include "plan/plan_cache.hpp"

namespace clvideo {

struct HeldFrame {
  BufferPtr buffer;
  std::shared_ptr<const Stream> stream;
  Picture picture;

  InputFrame as_input() const { return {buffer.get(), stream.get(), picture}; }
};

// Its pool lasts as long as it or any of its frames does.
class FrameHolder {
 public:
  // For frames of these caps, or smaller ones.
  explicit FrameHolder(GstCaps* caps);

  const Stream& stream() const { return *stream_; }
  void build(DeviceLink& link, const DeviceSettings& settings) const;
  // The frame's own buffer if that is on the device, and otherwise a copy with no flags or metas.
  HeldFrame hold(DeviceLink& link, const DeviceSettings& settings, const InputFrame& frame);

 private:
  std::shared_ptr<Stream> stream_;
  PlanCache<Picture> plans_;
};

}  // namespace clvideo

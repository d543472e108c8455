// Draws a buffer's GstVideoOverlayCompositionMeta on the device.
#pragma once

#include "elements/common/frame_holder.hpp"
#include "plan/mix/mix_plan.hpp"

namespace clvideo {

// Belongs to the streaming thread.
class OverlayPainter {
 public:
  // For frames of this stream, drawn into frames like them.
  explicit OverlayPainter(const Stream& frames);

  void build(DeviceLink& link, const DeviceSettings& settings);
  // A task with no output stream yet, or none if nothing would show. It is good until the next
  // call.
  std::optional<FrameTask> task_for(DeviceLink& link, const DeviceSettings& settings,
                                    const InputFrame& frame, const Picture& output);
  void forget() { uploaded_.clear(); }

 private:
  struct Uploaded {
    BufferPtr pixels;  // as the rectangle has them
    HeldFrame held;
  };
  using UploadedPtr = std::shared_ptr<const Uploaded>;

  UploadedPtr upload(DeviceLink& link, const DeviceSettings& settings,
                     GstVideoOverlayRectangle* rectangle);
  FrameHolder& holder_for(Size size);

  Stream frames_;
  ScalerSettings scaler_{.dither = false};
  std::vector<UploadedPtr> uploaded_;
  std::deque<FrameHolder> holders_;
  PlanCache<MixRequest> plans_;
};

}  // namespace clvideo

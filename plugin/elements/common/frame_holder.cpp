#include "elements/common/frame_holder.hpp"

#include "memory/formats/buffer_layout.hpp"
#include "plan/copy_plan.hpp"

namespace clvideo {

FrameHolder::FrameHolder(GstCaps* caps) : stream_(std::make_shared<Stream>(caps)) {
  stream_->memory = &opencl_memory();
}

void FrameHolder::build(DeviceLink& link, const DeviceSettings& settings) const {
  link.build(settings, std::array{plan_copy(stream_->picture, stream_->picture)}, {}, *stream_);
}

HeldFrame FrameHolder::hold(DeviceLink& link, const DeviceSettings& settings,
                            const InputFrame& frame) {
  Picture picture = frame.picture;
  picture.has_spare_chroma_row = false;
  if (picture.packed_at) picture.packed_at.emplace();
  Picture all = picture;
  all.size = stream_->picture.size;
  if (link.engine(settings)->is_on_device(frame.buffer) && frame.origin == Position{} &&
      stored_size(frame.buffer, frame.stream->info) == all.size) {
    return {BufferPtr(gst_buffer_ref(frame.buffer)), stream_, picture};
  }
  const FrameTask copy{
      .plan = plans_.get(frame.picture, [&] { return plan_copy(frame.picture, all); }),
      .inputs = {frame},
      .output = stream_.get(),
      .output_picture = all,
      .inputs_vary = true};
  return {link.run(settings, copy), stream_, picture};
}

}  // namespace clvideo

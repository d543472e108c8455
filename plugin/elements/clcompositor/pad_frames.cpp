#include "elements/clcompositor/pad_frames.hpp"

#include "elements/common/frames.hpp"

namespace clvideo {
namespace {

bool have_same_memory(GstBuffer* a, GstBuffer* b) {
  const guint count = gst_buffer_n_memory(a);
  if (count != gst_buffer_n_memory(b)) return false;
  for (guint i = 0; i < count; ++i) {
    if (gst_buffer_peek_memory(a, i) != gst_buffer_peek_memory(b, i)) return false;
  }
  return true;
}

}  // namespace

std::shared_ptr<const ColorTransform> PadStream::transform_to(const GstVideoColorimetry& output) {
  if (transformed_to_ && gst_video_colorimetry_is_equal(&*transformed_to_, &output) != FALSE)
    return transform_;
  const ColorSettings settings{.makes_hdr = true};
  const GstVideoColorimetry& input = stream.info.colorimetry;
  transform_ =
      changes_color(input, output, settings)
          ? color_transform(input, output, settings, StatedPeak(stream.caps.get(), input).nits)
          : nullptr;
  transformed_to_ = output;
  return transform_;
}

void PadFrames::set_caps(GstCaps* caps) {
  auto stream = std::make_shared<PadStream>(caps);
  const std::lock_guard lock(mutex_);
  if (!latest_ || gst_caps_is_equal(latest_->stream.caps.get(), caps) == FALSE)
    latest_.swap(stream);
}

PadStreamPtr PadFrames::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

void PadFrames::on_arrival(GstBuffer* buffer, const GstBuffer* current) {
  const std::lock_guard lock(mutex_);
  std::erase_if(arrivals_,
                [&](const Arrival& old) { return old.buffer != current || old.buffer == buffer; });
  arrivals_.push_back({buffer, latest_});
}

PadStreamPtr PadFrames::stream_of(const GstBuffer* buffer) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(arrivals_, buffer, &Arrival::buffer);
  return found != arrivals_.end() ? found->stream : nullptr;
}

InputFrame PadFrames::frame_of(GstBuffer* buffer, PadStream& from, const GstVideoInfo& output,
                               DeviceLink& link, const DeviceSettings& settings) {
  const std::lock_guard lock(mutex_);
  const InputFrame frame = stored_frame(buffer, from.stream);
  const GstVideoInfo& input = from.stream.info;
  const GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
  // A pool cannot give the same memory twice running, because the base class holds the first.
  const bool repeats = std::exchange(shown_memory_, memory) == memory;
  const bool is_likely =
      std::exchange(has_repeated_, repeats) || repeats ||
      gst_util_fraction_compare(input.fps_n, input.fps_d, output.fps_n, output.fps_d) < 0;
  if (original_ && have_same_memory(original_.get(), buffer) &&
      held_.stream.get() == &from.holder.stream())
    return held_.as_input();
  original_.reset();
  held_ = {};
  if (!is_likely || frame.picture.size != from.stream.picture.size) return frame;
  held_ = from.holder.hold(link, settings, frame);
  original_.reset(gst_buffer_ref(buffer));
  return held_.as_input();
}

void PadFrames::let_go_unless(GstBuffer* buffer) {
  std::unique_lock lock(mutex_);
  if (!original_ || have_same_memory(original_.get(), buffer)) return;
  lock.unlock();
  forget_pixels();
}

void PadFrames::forget_pixels() {
  const std::lock_guard lock(mutex_);
  original_.reset();
  held_ = {};
  shown_memory_ = nullptr;
  has_repeated_ = true;
}

void PadFrames::reset() {
  forget_pixels();
  const std::lock_guard lock(mutex_);
  latest_.reset();
  arrivals_.clear();
}

}  // namespace clvideo

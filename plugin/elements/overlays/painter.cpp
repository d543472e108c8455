#include "elements/overlays/painter.hpp"

#include "elements/caps/colorimetry.hpp"
#include "elements/common/frames.hpp"

namespace clvideo {
namespace {

CapsPtr overlay_caps(Size size) {
  return CapsPtr(
      gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING,
                          gst_video_format_to_string(GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB),
                          "width", G_TYPE_INT, size.width, "height", G_TYPE_INT, size.height,
                          "colorimetry", G_TYPE_STRING, "sRGB", nullptr));
}

Rect placement_in(GstVideoOverlayRectangle* rectangle, Position origin) {
  gint x = 0;
  gint y = 0;
  guint width = 0;
  guint height = 0;
  gst_video_overlay_rectangle_get_render_rectangle(rectangle, &x, &y, &width, &height);
  return Box{1.0 * x - origin.x, 1.0 * y - origin.y, 1.0 * width, 1.0 * height}.pixels();
}

}  // namespace

OverlayPainter::OverlayPainter(const Stream& frames) : frames_(frames) {
  if (!is_hdr(frames.info.colorimetry)) return;
  scaler_.color_transform = color_transform(Stream(overlay_caps({1, 1}).get()).info.colorimetry,
                                            frames.info.colorimetry, {.makes_hdr = true}, 0);
}

void OverlayPainter::build(DeviceLink& link, const DeviceSettings& settings) {
  const FrameHolder any(overlay_caps({1, 1}).get());
  any.build(link, settings);
  const Tile tile{.picture = any.stream().picture, .scaler = scaler_};
  link.build(settings,
             possible_plans(MixRequest{frames_.picture, Underlay::input, frames_.picture, {tile}}),
             {}, frames_);
}

// Text changes its size a little from frame to frame, and a new pool for each would be slow.
FrameHolder& OverlayPainter::holder_for(Size size) {
  constexpr int step = 64;
  constexpr size_t most_holders = 4;
  size = {std::min(round_up(size.width, step), kMaxSide),
          std::min(round_up(size.height, step), kMaxSide)};
  for (FrameHolder& holder : holders_) {
    if (holder.stream().picture.size == size) return holder;
  }
  if (holders_.size() == most_holders) holders_.pop_front();
  return holders_.emplace_back(overlay_caps(size).get());
}

// A rectangle that has only moved or faded is another rectangle, with the same pixels.
OverlayPainter::UploadedPtr OverlayPainter::upload(DeviceLink& link, const DeviceSettings& settings,
                                                   GstVideoOverlayRectangle* rectangle) {
  constexpr GstVideoOverlayFormatFlags unfaded = GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA;
  const auto own_flags = static_cast<GstVideoOverlayFormatFlags>(
      gst_video_overlay_rectangle_get_flags(rectangle) | unfaded);
  GstBuffer* pixels = gst_video_overlay_rectangle_get_pixels_unscaled_raw(rectangle, own_flags);
  for (const UploadedPtr& known : uploaded_) {
    if (known->pixels.get() == pixels) return known;
  }
  GstBuffer* straight = gst_video_overlay_rectangle_get_pixels_unscaled_argb(rectangle, unfaded);
  const GstVideoMeta& layout = *gst_buffer_get_video_meta(straight);
  const Stream stream(
      overlay_caps({static_cast<int>(layout.width), static_cast<int>(layout.height)}).get());
  HeldFrame held =
      holder_for(stream.picture.size).hold(link, settings, stored_frame(straight, stream));
  return uploaded_.emplace_back(
      std::make_shared<Uploaded>(Uploaded{BufferPtr(gst_buffer_ref(pixels)), std::move(held)}));
}

std::optional<FrameTask> OverlayPainter::task_for(DeviceLink& link, const DeviceSettings& settings,
                                                  const InputFrame& frame, const Picture& output) {
  FrameTask task{.inputs = {frame}, .output_picture = output, .inputs_vary = true};
  MixRequest request{output, Underlay::input, frame.picture};
  std::vector<UploadedPtr> shown;
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             frame.buffer, &position, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)) {
    GstVideoOverlayComposition* overlays =
        reinterpret_cast<GstVideoOverlayCompositionMeta*>(meta)->overlay;
    for (guint i = 0; i < gst_video_overlay_composition_n_rectangles(overlays); ++i) {
      GstVideoOverlayRectangle* rectangle =
          gst_video_overlay_composition_get_rectangle(overlays, i);
      const Rect placement = placement_in(rectangle, frame.origin);
      const double opacity = gst_video_overlay_rectangle_get_global_alpha(rectangle);
      if (!placement.meets(Rect::of(output.size)) || opacity <= 0) continue;
      const HeldFrame& held = shown.emplace_back(upload(link, settings, rectangle))->held;
      task.inputs.push_back(held.as_input());
      request.tiles.push_back(
          {held.picture, {Rect::of(held.picture.size), placement}, scaler_, {opacity}});
    }
  }
  uploaded_ = std::move(shown);
  if (request.tiles.empty()) return std::nullopt;
  task.plan = plans_.get(request, [&] { return plan_mix(request); });
  return task;
}

}  // namespace clvideo

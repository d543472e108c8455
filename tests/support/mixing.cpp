#include "support/mixing.hpp"

#include <cmath>
#include <sstream>

namespace clvideo::test {
namespace {

std::string mix_description(const std::string& element, const std::vector<Laid>& pictures,
                            const std::string& output_caps) {
  std::ostringstream mixer;
  std::ostringstream sources;
  for (size_t i = 0; i < pictures.size(); ++i) {
    const auto& [image, area, opacity, replaces] = pictures[i];
    const std::string pad = " sink_" + std::to_string(i) + "::";
    mixer << pad << "xpos=" << area.x << pad << "ypos=" << area.y << pad << "width=" << area.width
          << pad << "height=" << area.height << pad << "alpha=" << opacity << pad
          << "operator=" << (replaces ? "source" : "over");
    sources << " appsrc format=time name=in" << i << " ! mix.sink_" << i;
  }
  return element + " name=mix" + mixer.str() + " ! " + output_caps +
         " ! appsink name=out sync=false" + sources.str();
}

}  // namespace

RectanglePtr overlay_of(const Image& pixels, const Area& area, GstVideoOverlayFormatFlags flags) {
  const BufferPtr buffer = pixels.to_buffer();
  gst_buffer_add_video_meta(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, pixels.info.finfo->format,
                            pixels.info.width, pixels.info.height);
  return RectanglePtr(gst_video_overlay_rectangle_new_raw(buffer.get(), area.x, area.y, area.width,
                                                          area.height, flags));
}

BufferPtr with_overlays(BufferPtr buffer,
                        const std::vector<GstVideoOverlayRectangle*>& rectangles) {
  const MiniObjectPtr<GstVideoOverlayComposition> all(gst_video_overlay_composition_new(nullptr));
  for (GstVideoOverlayRectangle* rectangle : rectangles)
    gst_video_overlay_composition_add_rectangle(all.get(), rectangle);
  gst_buffer_add_video_overlay_composition_meta(buffer.get(), all.get());
  return buffer;
}

BufferPtr as_frame(BufferPtr buffer, int number) {
  const auto start_of = [](int frame) { return gst_util_uint64_scale_int(GST_SECOND, frame, 30); };
  GST_BUFFER_PTS(buffer.get()) = start_of(number);
  GST_BUFFER_DURATION(buffer.get()) = start_of(number + 1) - start_of(number);
  return buffer;
}

Mix::Mix(const std::string& element, const std::vector<Laid>& pictures,
         const std::string& output_caps)
    : pictures_(pictures), pipeline_(mix_description(element, pictures, output_caps)) {
  for (size_t i = 0; i < pictures.size(); ++i)
    gst_util_set_object_arg(G_OBJECT(source(i)), "caps", pictures[i].image.caps().c_str());
  gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
}

void Mix::push(size_t index, BufferPtr buffer) const {
  GstFlowReturn flow = GST_FLOW_OK;
  g_signal_emit_by_name(source(index), "push-buffer", buffer.get(), &flow);
}

void Mix::end() const {
  GstFlowReturn flow = GST_FLOW_OK;
  for (size_t i = 0; i < pictures_.size(); ++i)
    g_signal_emit_by_name(source(i), "end-of-stream", &flow);
}

Image Mix::only_frame() const {
  for (size_t i = 0; i < pictures_.size(); ++i)
    push(i, as_frame(pictures_[i].image.to_buffer(), 0));
  end();
  const std::vector<Image> frames = pipeline_.frames("out");
  if (frames.size() != 1) {
    throw std::runtime_error(std::to_string(frames.size()) + " frames came out: " +
                             pop_message(pipeline_.bus(), GST_MESSAGE_ERROR));
  }
  return frames[0];
}

Image exact_mix(Image below, const std::vector<Laid>& pictures, const std::string& method) {
  for (const auto& [image, area, opacity, replaces] : pictures) {
    for (size_t c = 0; c < below.components.size(); ++c) {
      for (double& code : below.components[c].values)
        code = std::round(std::clamp(code, 0.0, below.max_code(static_cast<int>(c))));
    }
    below = exact_blend(below, image, {.method = method, .picture = area}, opacity, replaces);
  }
  return below;
}

}  // namespace clvideo::test

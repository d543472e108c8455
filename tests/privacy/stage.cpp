#include "privacy/stage.hpp"

#include <cstring>
#include <random>

#include "support/buffers.hpp"

namespace clvideo::test {
namespace {

constexpr int kStagePatienceSeconds = 60;

ObjectPtr<GstElement> named(GstElement* pipeline, const char* name) {
  return ObjectPtr<GstElement>(gst_bin_get_by_name(GST_BIN(pipeline), name));
}

void draw_face(GstBuffer* buffer, GstPad* pad, std::array<int, 2> corner) {
  const GstVideoInfo info = info_for(CapsPtr(gst_pad_get_current_caps(pad)).get());
  GstVideoFrame frame;
  ASSERT_TRUE(gst_video_frame_map(&frame, &info, buffer, GST_MAP_WRITE));
  for (int y = 0; y < info.height; ++y) {
    auto* row = static_cast<uint8_t*>(frame.data[0]) + ptrdiff_t{y} * frame.info.stride[0];
    std::memset(row, 64, info.width);
    if (y >= corner[1] && y < corner[1] + kFaceSide) std::memset(row + corner[0], 235, kFaceSide);
  }
  gst_video_frame_unmap(&frame);
}

}  // namespace

std::array<int, 2> walking(int frame) {
  return {4 + std::abs((2 * frame + 168) % 336 - 168), 12};
}

std::array<int, 2> jumping(int frame) {
  std::mt19937 random(frame);
  return {2 * static_cast<int>(random() % 86), 2 * static_cast<int>(random() % 22)};
}

std::string camera(const std::string& properties, const std::string& more,
                   const std::string& name) {
  return "videotestsrc pattern=black name=" + name + ' ' + properties + " ! " +
         raw_caps("I420", kStageWidth, kStageHeight, "pixel-aspect-ratio=1/1" + more);
}

std::optional<Area> bright_area(GstBuffer* buffer, const GstCaps* caps, int threshold) {
  const GstVideoInfo info = info_for(caps);
  GstVideoFrame frame;
  if (gst_video_frame_map(&frame, &info, buffer, GST_MAP_READ) == FALSE)
    throw std::runtime_error("a frame cannot be mapped");
  int left = info.width;
  int top = info.height;
  int right = 0;
  int bottom = 0;
  const int step = GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, 0);
  for (int y = 0; y < GST_VIDEO_INFO_FIELD_HEIGHT(&info); ++y) {
    const uint8_t* row = GST_VIDEO_FRAME_COMP_DATA(&frame, 0) + ptrdiff_t{y} * frame.info.stride[0];
    for (int x = 0; x < info.width; ++x) {
      if (row[ptrdiff_t{x} * step] <= threshold) continue;
      left = std::min(left, x);
      right = std::max(right, x + 1);
      top = std::min(top, y);
      bottom = y + 1;
    }
  }
  gst_video_frame_unmap(&frame);
  return right > 0 ? std::optional(Area{left, top, right - left, bottom - top}) : std::nullopt;
}

void on_pad(GstElement* element, const char* pad, int types,
            std::function<GstPadProbeReturn(GstPad*, GstPadProbeInfo&)> action) {
  using Action = decltype(action);
  gst_pad_add_probe(
      ObjectPtr<GstPad>(gst_element_get_static_pad(element, pad)).get(),
      static_cast<GstPadProbeType>(types),
      [](GstPad* own, GstPadProbeInfo* probe, gpointer data) {
        return (*static_cast<Action*>(data))(own, *probe);
      },
      new Action(std::move(action)), [](gpointer data) { delete static_cast<Action*>(data); });
}

Stage::Stage(const std::string& description, const Motion& motion) : pipeline_(description) {
  for (const char* name : {"camera", "twin"}) {
    const ObjectPtr<GstElement> source = named(get(), name);
    if (!source) continue;
    on_pad(source.get(), "src", GST_PAD_PROBE_TYPE_BUFFER, [=, this](GstPad* pad, auto& probe) {
      GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(&probe);
      const auto frame = static_cast<int>(GST_BUFFER_OFFSET(buffer));
      draw_face(buffer, pad, motion(frame));
      if (retime) retime(frame, buffer);
      return GST_PAD_PROBE_OK;
    });
  }
  if (const ObjectPtr<GstElement> detector = named(get(), "detector"))
    make_detector(detector.get());
  const auto on_frame =
      +[](GstElement*, GstBuffer* buffer, GstPad* pad, Stage* self) { self->look_at(buffer, pad); };
  g_signal_connect(pipeline_["out"], "handoff", G_CALLBACK(on_frame), this);
}

void Stage::make_detector(GstElement* identity) {
  on_pad(identity, "src", GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
         [this](GstPad* pad, GstPadProbeInfo& probe) {
           if (GST_IS_EVENT(probe.data)) {
             if (GST_EVENT_TYPE(probe.data) == GST_EVENT_SEGMENT) pictures_ = 0;
             return GST_PAD_PROBE_OK;
           }
           const CapsPtr caps(gst_pad_get_current_caps(pad));
           if (!caps || (detector_sees && !detector_sees(pictures_++))) return GST_PAD_PROBE_DROP;
           GstBuffer* buffer = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(&probe));
           probe.data = buffer;
           if (const std::optional<Area> face = bright_area(buffer, caps.get(), 90))
             add_boxes(buffer, {*face});
           return GST_PAD_PROBE_OK;
         });
}

void Stage::make_handler(GstElement* clredact) {
  const auto detect = +[](GstElement* element, GstSample* sample, Stage* self) -> gboolean {
    if (self->detector_sees && !self->detector_sees(self->pictures_++)) return FALSE;
    if (const auto face =
            bright_area(gst_sample_get_buffer(sample), gst_sample_get_caps(sample), 90)) {
      g_signal_emit_by_name(element, "add-box", "face", 1.0 * face->x, 1.0 * face->y,
                            1.0 * face->width, 1.0 * face->height, 0.9);
    }
    return TRUE;
  };
  g_signal_connect(clredact, "detect", G_CALLBACK(detect), this);
}

void Stage::bound_pool(unsigned spare) {
  on_pad(pipeline_["camera"], "src", GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
         [spare](GstPad* pad, GstPadProbeInfo& probe) {
           GstQuery* query = GST_PAD_PROBE_INFO_QUERY(&probe);
           if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
           gst_pad_query(ObjectPtr<GstPad>(gst_pad_get_peer(pad)).get(), query);
           guint least = 0;
           if (gst_query_get_n_allocation_pools(query) > 0)
             gst_query_parse_nth_allocation_pool(query, 0, nullptr, nullptr, &least, nullptr);
           while (gst_query_get_n_allocation_pools(query) > 0)
             gst_query_remove_nth_allocation_pool(query, 0);
           gst_query_add_allocation_pool(query, nullptr, kStageWidth * kStageHeight * 3 / 2,
                                         least + spare, least + spare);
           return GST_PAD_PROBE_HANDLED;
         });
}

void Stage::look_at(GstBuffer* buffer, GstPad* pad) {
  const CapsPtr caps(gst_pad_get_current_caps(pad));
  if (!caps) return;
  const char kind = bright_area(buffer, caps.get(), 170)  ? 'L'
                    : bright_area(buffer, caps.get(), 40) ? '.'
                                                          : '#';
  const std::lock_guard lock(mutex_);
  frames_ += kind;
  changed_.notify_all();
}

void Stage::set_state(GstState state) const {
  gst_element_set_state(get(), state);
  if (state == GST_STATE_PAUSED)
    gst_element_get_state(get(), nullptr, nullptr, kStagePatienceSeconds * GST_SECOND);
}

bool Stage::await(GstMessageType type) {
  const auto wanted = static_cast<GstMessageType>(type | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  while (const MiniObjectPtr<GstMessage> message{
      gst_bus_timed_pop_filtered(pipeline_.bus(), kStagePatienceSeconds * GST_SECOND, wanted)}) {
    if ((GST_MESSAGE_TYPE(message.get()) & type) != 0) return true;
    messages_ += text_in(message.get()) + '\n';
    if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR) return false;
  }
  messages_ += "The pipeline hangs.";
  return false;
}

bool Stage::await_frames(size_t count) {
  std::unique_lock lock(mutex_);
  return changed_.wait_until(
      lock, std::chrono::system_clock::now() + std::chrono::seconds(kStagePatienceSeconds),
      [&] { return frames_.size() >= count; });
}

std::string Stage::frames() const {
  const std::lock_guard lock(mutex_);
  return frames_;
}

}  // namespace clvideo::test

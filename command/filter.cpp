#include "filter.hpp"

#include "base/text.hpp"

namespace clvideo::command {

Filter::Filter(std::vector<Stage> stages, Sink sink, Warn warn)
    : stages_(std::move(stages)),
      sink_(std::move(sink)),
      warn_(std::move(warn)),
      pipeline_(GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr)))),
      entry_(GST_PAD(gst_object_ref_sink(gst_pad_new("entry", GST_PAD_SRC)))) {
  // The queue lets the device work on the next frames while the sink waits for one.
  stages_.push_back(
      {"queue", {{"max-size-buffers", "3"}, {"max-size-bytes", "0"}, {"max-size-time", "0"}}});
  stages_.push_back(
      {"fakesink",
       {{"async", "false"}, {"enable-last-sample", "false"}, {"signal-handoffs", "true"}}});
  GstElement* last = nullptr;
  for (Stage& stage : stages_) {
    GstElement* element = add(stage);
    if (last == nullptr) gst_pad_link(entry_.get(), GST_PAD(element->sinkpads->data));
    if (last != nullptr) gst_element_link(last, element);
    last = element;
  }
  const auto on_frame = +[](GstElement*, GstBuffer* buffer, GstPad* pad, Filter* self) {
    self->deliver(buffer, pad);
  };
  g_signal_connect(last, "handoff", G_CALLBACK(on_frame), this);
  gst_pad_set_active(entry_.get(), TRUE);
}

GstElement* Filter::add(Stage& stage) {
  GstElement* element = gst_element_factory_make(stage.element.c_str(), stage.element.c_str());
  if (element == nullptr) {
    throw std::runtime_error(stage.element == "clyunet"
                                 ? "clvideo was built without its face detector. Install "
                                   "libopencv-dnn-dev, and build again."
                                 : text("GStreamer has no ", stage.element, ". Install it again."));
  }
  gst_bin_add(GST_BIN(pipeline_.get()), element);
  for (const auto& [name, value] : stage.properties) {
    if (G_IS_PARAM_SPEC_STRING(
            g_object_class_find_property(G_OBJECT_GET_CLASS(element), name.c_str()))) {
      g_object_set(element, name.c_str(), value.c_str(), nullptr);
    } else {
      gst_util_set_object_arg(G_OBJECT(element), name.c_str(), value.c_str());
    }
  }
  if (!stage.before) return element;
  const auto on_buffer = [](GstPad*, GstPadProbeInfo* probe, gpointer own) noexcept {
    probe->data = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(probe));
    static_cast<Stage*>(own)->before(GST_PAD_PROBE_INFO_BUFFER(probe));
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(GST_PAD(element->sinkpads->data), GST_PAD_PROBE_TYPE_BUFFER, on_buffer, &stage,
                    nullptr);
  return element;
}

void Filter::deliver(GstBuffer* buffer, GstPad* pad) noexcept {
  if (has_sink_failed_) return;
  try {
    GstVideoInfo info;
    GstVideoFrame frame;
    const CapsPtr caps(gst_pad_get_current_caps(pad));
    if (!caps || gst_video_info_from_caps(&info, caps.get()) == FALSE ||
        gst_video_frame_map(&frame, &info, buffer, GST_MAP_READ) == FALSE)
      throw std::runtime_error("The device has failed a frame. Try another with --device.");
    const std::unique_ptr<GstVideoFrame, decltype(&gst_video_frame_unmap)> mapped(
        &frame, gst_video_frame_unmap);
    sink_(frame);
    ++delivered_;
  } catch (const std::exception& error) {
    has_sink_failed_ = true;
    gst_element_message_full(pipeline_.get(), GST_MESSAGE_ERROR, GST_STREAM_ERROR,
                             GST_STREAM_ERROR_FAILED, g_utf8_make_valid(error.what(), -1), nullptr,
                             __FILE__, GST_FUNCTION, __LINE__);
  }
}

void Filter::read_messages(GstClockTime wait) {
  constexpr auto wanted =
      static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_WARNING | GST_MESSAGE_EOS);
  while (!has_ended_) {
    const MiniObjectPtr<GstMessage> message(
        gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline_.get()), wait, wanted));
    if (!message) return;
    g_autoptr(GError) error = nullptr;
    if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR) {
      gst_message_parse_error(message.get(), &error, nullptr);
      throw std::runtime_error(error->message);
    }
    has_ended_ = GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_EOS;
    if (has_ended_) return;
    gst_message_parse_warning(message.get(), &error, nullptr);
    warn_(*error);
  }
}

void Filter::push(Sample sample) {
  const bool is_first = pushed_++ == 0;
  if (is_first) {
    gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
    read_messages(0);
    gst_pad_push_event(entry_.get(), gst_event_new_stream_start("clvideo"));
  }
  if (is_first || gst_caps_is_equal(caps_.get(), sample.caps.get()) == FALSE) {
    caps_ = std::move(sample.caps);
    gst_pad_push_event(entry_.get(), gst_event_new_caps(caps_.get()));
  }
  if (is_first) {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_push_event(entry_.get(), gst_event_new_segment(&segment));
  }
  const GstFlowReturn flow = gst_pad_push(entry_.get(), sample.buffer.release());
  // An element's own message says more than its result, and may follow it.
  read_messages(flow == GST_FLOW_OK ? 0 : GST_SECOND);
  if (flow != GST_FLOW_OK) {
    throw std::runtime_error(text("Its frames cannot be filtered (", gst_flow_get_name(flow),
                                  "). Run with GST_DEBUG=3 to see why."));
  }
}

void Filter::finish() {
  if (pushed_ == 0) return;
  gst_pad_push_event(entry_.get(), gst_event_new_eos());
  read_messages(GST_CLOCK_TIME_NONE);
  if (delivered_ != pushed_) {
    throw std::runtime_error(text("Of its ", pushed_, " frames, ", delivered_.load(),
                                  " came through the filter. Please report this."));
  }
}

uint64_t Filter::count(const char* element, const char* field) const {
  const ObjectPtr<GstElement> found(gst_bin_get_by_name(GST_BIN(pipeline_.get()), element));
  if (!found) return 0;
  g_autoptr(GstStructure) stats = nullptr;
  g_object_get(found.get(), "stats", &stats, nullptr);
  guint64 value = 0;
  gst_structure_get_uint64(stats, field, &value);
  return value;
}

}  // namespace clvideo::command

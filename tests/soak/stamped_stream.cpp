#include "soak/stamped_stream.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <utility>

namespace clvideo::soak {
namespace {

// Opaque RGBA. The odd factor makes frames that are close in time far apart in colour.
uint32_t colour_of(long serial) {
  return GUINT32_TO_LE(0xff000000U | static_cast<uint32_t>(serial) * 0x9e3779U);
}

class MappedFrame {
 public:
  MappedFrame(GstPad* pad, GstBuffer* buffer, GstMapFlags flags) {
    GstVideoInfo info;
    const CapsPtr caps(gst_pad_get_current_caps(pad));
    mapped_ = caps && gst_video_info_from_caps(&info, caps.get()) != FALSE &&
              gst_video_frame_map(&frame_, &info, buffer, flags) != FALSE;
  }
  ~MappedFrame() {
    if (mapped_) gst_video_frame_unmap(&frame_);
  }
  MappedFrame(const MappedFrame&) = delete;
  MappedFrame& operator=(const MappedFrame&) = delete;

  int width() const { return frame_.info.width; }
  // None if it could not be mapped.
  int rows() const { return mapped_ ? frame_.info.height : 0; }
  std::span<uint32_t> row(ptrdiff_t y) const {
    return {static_cast<uint32_t*>(frame_.data[0]) + y * frame_.info.stride[0] / 4,
            static_cast<size_t>(width())};
  }

 private:
  GstVideoFrame frame_{};
  bool mapped_;
};

void set_size(GstElement* filter, int width, int height) {
  const CapsPtr caps(gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, "RGBA", "width",
                                         G_TYPE_INT, width, "height", G_TYPE_INT, height, nullptr));
  g_object_set(filter, "caps", caps.get(), nullptr);
}

template <auto Method>
void on_each_buffer(GstElement* element, const char* pad_name, StampedStream* stream) {
  gst_pad_add_probe(
      ObjectPtr<GstPad>(gst_element_get_static_pad(element, pad_name)).get(),
      GST_PAD_PROBE_TYPE_BUFFER,
      [](GstPad* pad, GstPadProbeInfo* probe, gpointer self) {
        (static_cast<StampedStream*>(self)->*Method)(pad, GST_PAD_PROBE_INFO_BUFFER(probe));
        return GST_PAD_PROBE_OK;
      },
      stream, nullptr);
}

}  // namespace

StampedStream::StampedStream(const std::string& memory_path) {
  // The queues keep several frames on the device, and put each element on a thread of its own.
  const std::string description =
      "videotestsrc name=source pattern=black ! capsfilter name=input caps-change-mode=delayed"
      " ! clscale name=scale add-borders=false memory-path=" +
      memory_path +
      " ! capsfilter name=output caps-change-mode=delayed ! queue max-size-buffers=4"
      " ! clblur memory-path=" +
      memory_path + " ! queue max-size-buffers=4 ! fakesink name=sink enable-last-sample=false";
  g_autoptr(GError) error = nullptr;
  GstElement* made =
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (made == nullptr) throw std::runtime_error(error->message);
  pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(made)));
  on_each_buffer<&StampedStream::stamp>(child("source"), "src", this);
  on_each_buffer<&StampedStream::check>(child("sink"), "sink", this);
  change_size();
}

StampedStream::~StampedStream() {
  gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
}

GstElement* StampedStream::child(const char* name) const {
  GstElement* found = gst_bin_get_by_name(GST_BIN(pipeline_.get()), name);
  gst_object_unref(found);  // the pipeline keeps it
  return found;
}

// Hundreds of different sizes, so that a cache without a bound would show.
void StampedStream::change_size() {
  const int turn = sizes_asked_++;
  set_size(child("input"), 48 + turn % 31, 32 + turn % 17);
  set_size(child("output"), 24 + turn % 13, 16 + turn % 7);
}

void StampedStream::stamp(GstPad* pad, GstBuffer* buffer) {
  {
    const MappedFrame frame(pad, buffer, GST_MAP_WRITE);
    for (int y = 0; y < frame.rows(); ++y) std::ranges::fill(frame.row(y), colour_of(stamped_));
  }
  ++stamped_;
  progress_(++made_in_run_);
}

void StampedStream::check(GstPad* pad, GstBuffer* buffer) {
  const MappedFrame frame(pad, buffer, GST_MAP_READ);
  const uint32_t expected = colour_of(checked_++);
  long matching = 0;
  for (int y = 0; y < frame.rows(); ++y) matching += std::ranges::count(frame.row(y), expected);
  if (matching == 0 || matching != long{frame.rows()} * frame.width()) ++wrong_;
  const int width_before = std::exchange(last_width_, frame.width());
  if (width_before != 0 && width_before != frame.width()) ++size_changes_;
}

void StampedStream::run(int frames, const Progress& progress) {
  progress_ = progress;
  made_in_run_ = 0;
  g_object_set(child("source"), "num-buffers", frames, nullptr);
  gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
  await_end();
  gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
}

void StampedStream::await_end() const {
  const auto ends = static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  MiniObjectPtr<GstMessage> message;
  while (!message) {
    const long before = checked_;
    message.reset(
        gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline_.get()), 60 * GST_SECOND, ends));
    if (!message && checked_ == before) throw std::runtime_error("no frame for a minute");
  }
  if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_EOS) return;
  g_autoptr(GError) error = nullptr;
  gst_message_parse_error(message.get(), &error, nullptr);
  throw std::runtime_error(error->message);
}

std::string StampedStream::statistic(const char* name) const {
  GstStructure* stats = nullptr;
  g_object_get(child("scale"), "stats", &stats, nullptr);
  return gst_structure_get_string(StructurePtr(stats).get(), name);
}

}  // namespace clvideo::soak

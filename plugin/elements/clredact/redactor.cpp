#include "elements/clredact/redactor.hpp"

#include <gst/base/gstbasetransform.h>

#include "base/text.hpp"
#include "elements/clblur/blur_properties.hpp"
#include "elements/clregions/branch.hpp"
#include "elements/clregions/limits.hpp"
#include "elements/detections/mark_check.hpp"
#include "elements/metas/metas.hpp"
#include "pipeline/reporter.hpp"

namespace clvideo {
namespace {

constexpr guint64 kLeadAndHold = 500 * GST_MSECOND;
constexpr double kMargin = 0.25;
// Our own detectors answer for every picture, so they are only ever slow.
constexpr guint64 kPatience = 120 * GST_SECOND;

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

ObjectPtr<GstPad> pad_of(GstElement* element, const char* name) {
  return ObjectPtr<GstPad>(gst_element_get_static_pad(element, name));
}

// `Body` takes the pad and the probe's info, and may throw.
template <typename Body>
void add_probe(GstPad* pad, int types, Body body) {
  gst_pad_add_probe(
      pad, static_cast<GstPadProbeType>(types),
      [](GstPad* own, GstPadProbeInfo* probe, gpointer data) noexcept {
        return guard(nullptr, GST_PAD_PROBE_DROP,
                     [&] { return (*static_cast<Body*>(data))(own, *probe); });
      },
      new Body(std::move(body)), [](gpointer data) { delete static_cast<Body*>(data); });
}

}  // namespace

std::vector<GParamSpec*> Redactor::specs() {
  constexpr auto at_start = static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                                     +GST_PARAM_MUTABLE_READY);
  std::vector<GParamSpec*> all{
      g_param_spec_string("model", "Model",
                          "A YuNet ONNX file for the built-in face detector. Empty looks for "
                          "clvideo/yunet.onnx in the XDG data folders",
                          "", at_start),
      g_param_spec_string("detector", "Detector",
                          "In its place, elements in gst-launch syntax that attach ROI or "
                          "GstAnalytics metas",
                          "", at_start),
      g_param_spec_int("detect-size", "Detection size",
                       "The longer side of the picture that the detector sees", 16, 8192,
                       kDetectSize, kLive),
      g_param_spec_uint("detect-every", "Detect every",
                        "Frames from one detection to the next. Live, a slow detector skips more",
                        1, 1000, 1, kLive)};
  const auto borrow = [&](const std::vector<GParamSpec*>& specs,
                          std::initializer_list<std::string_view> left_out) {
    for (GParamSpec* spec : specs) {
      const std::string_view name = spec->name;
      if (is_one_of(name, left_out)) {
        g_param_spec_unref(g_param_spec_ref_sink(spec));
        continue;
      }
      if (name == "roi")
        g_free(std::exchange(G_PARAM_SPEC_STRING(spec)->default_value, g_strdup("*")));
      if (name == "margin") G_PARAM_SPEC_DOUBLE(spec)->default_value = kMargin;
      if (name == "lead" || name == "hold") G_PARAM_SPEC_UINT64(spec)->default_value = kLeadAndHold;
      all.push_back(spec);
    }
  };
  borrow(common_properties(), {});
  borrow(BlurProperties::specs(), {"on-empty", "roi-hold", "premultiply"});
  borrow(Limits::specs(), {"max-age", "bridge", "timeout"});
  return all;
}

Redactor::Redactor(GstBin* bin)
    : bin_(bin),
      handler_(GST_ELEMENT(bin)),
      tee_(add("tee", "tee")),
      regions_(add("clregions", "regions")),
      blur_(add("clblur", "cover")),
      queue_(add("queue", "queue")),
      scaler_(add("clscale", "scaler")),
      size_filter_(add("capsfilter", "size")),
      converter_(add("clscale", "converter")),
      feed_{kDetectSize, 1, Limits{}.latency},
      frame_duration_(kUsualFrameDuration) {
  GstElement* feed =
      add(Feed::new_element("feed", {queue_, size_filter_, [this] { return feed_settings(); },
                                     [this](Time frame_duration) {
                                       std::unique_lock lock(mutex_);
                                       frame_duration_ = frame_duration;
                                       lock.unlock();
                                       retime();
                                     }}));
  g_object_set(regions_, "lead", kLeadAndHold, "hold", kLeadAndHold, nullptr);
  g_object_set(blur_, "roi", "*", "margin", kMargin, nullptr);
  // clregions limits how far the frames run ahead, so this fills only behind a detector that hangs.
  g_object_set(queue_, "max-size-buffers", 2 * guint{kMostHeldFrames}, "max-size-time", guint64{0},
               "max-size-bytes", guint{kMostHeldBytes}, "silent", TRUE, nullptr);
  gst_util_set_object_arg(G_OBJECT(queue_), "leaky", "downstream");
  g_object_set(scaler_, "video-direction", GST_VIDEO_ORIENTATION_AUTO, "add-borders", FALSE, "qos",
               FALSE, nullptr);
  g_object_set(converter_, "qos", FALSE, nullptr);
  retime();

  // The detector gets each frame first, because the frames' branch may wait for it.
  gst_element_link_many(tee_, queue_, feed, scaler_, size_filter_, nullptr);
  gst_element_link_pads(tee_, "src_%u", regions_, "sink");
  gst_element_link(regions_, blur_);
  gst_object_unref(gst_element_request_pad_simple(regions_, "boxes_0"));
  for (const auto& [element, name] : {std::pair(tee_, "sink"), {blur_, "src"}}) {
    gst_element_add_pad(
        GST_ELEMENT(bin),
        gst_ghost_pad_new_from_template(name, pad_of(element, name).get(),
                                        gst_element_get_pad_template(GST_ELEMENT(bin), name)));
  }
  add_probes();
}

GstElement* Redactor::add(GstElement* element) {
  gst_bin_add(bin_, element);
  return element;
}

GstElement* Redactor::add(const char* factory, const char* name) {
  GstElement* element = gst_element_factory_make(factory, name);
  if (element == nullptr) {
    throw Error(Failure::unsupported, text("clredact needs the element ", factory,
                                           ". Check that GStreamer finds its core plugins."));
  }
  return add(element);
}

void Redactor::add_probes() {
  // A tee would drop the pool that clblur offers, whose frames the scaler can read as well.
  add_probe(
      pad_of(tee_, "sink").get(), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      [this](GstPad*, GstPadProbeInfo& probe) {
        GstQuery* query = GST_PAD_PROBE_INFO_QUERY(&probe);
        if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
        return gst_pad_query(pad_of(regions_, "sink").get(), query) != FALSE ? GST_PAD_PROBE_HANDLED
                                                                             : GST_PAD_PROBE_DROP;
      });
  add_probe(pad_of(size_filter_, "src").get(), GST_PAD_PROBE_TYPE_BUFFER,
            [this](GstPad* pad, GstPadProbeInfo& probe) {
              ++frames_detected_;
              if (!needs_handler_ && !handler_.is_connected()) return GST_PAD_PROBE_OK;
              BufferPtr picture(GST_BUFFER(std::exchange(probe.data, nullptr)));
              probe.data = handler_.detect_in(std::move(picture), pad).release();
              return GST_PAD_PROBE_OK;
            });
  add_probe(pad_of(blur_, "sink").get(), GST_PAD_PROBE_TYPE_BUFFER,
            [this](GstPad*, GstPadProbeInfo& probe) {
              const GstSegment& segment = GST_BASE_TRANSFORM(blur_)->segment;
              const GstClockTime start = GST_BUFFER_PTS(GST_BUFFER(probe.data));
              const GstClockTime time =
                  segment.format == GST_FORMAT_TIME
                      ? gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, start)
                      : GST_CLOCK_TIME_NONE;
              if (GST_CLOCK_TIME_IS_VALID(time)) gst_object_sync_values(GST_OBJECT(bin_), time);
              return GST_PAD_PROBE_OK;
            });
  // Its regions are covered, so nothing downstream need miss them. Those of another clregions may
  // still be wanted.
  add_probe(pad_of(blur_, "src").get(),
            GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
            [this](GstPad*, GstPadProbeInfo& probe) {
              if (has_regions_announcement(pad_of(tee_, "sink").get())) return GST_PAD_PROBE_OK;
              if (GST_IS_EVENT(probe.data))
                return is_regions_announcement(GST_EVENT(probe.data)) ? GST_PAD_PROBE_DROP
                                                                      : GST_PAD_PROBE_OK;
              probe.data = with_writable_metas(BufferPtr(GST_BUFFER(probe.data))).release();
              remove_mark(GST_BUFFER(probe.data));
              return GST_PAD_PROBE_OK;
            });
}

void Redactor::set_property(const char* name, const GValue* value) {
  if (is_one_of(name, {"lead", "hold"}))
    return g_object_set_property(G_OBJECT(regions_), name, value);
  if (is_one_of(name, {"device", "memory-path"})) {
    for (GstElement* each : {scaler_, converter_})
      g_object_set_property(G_OBJECT(each), name, value);
  }
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(blur_), name) != nullptr)
    return g_object_set_property(G_OBJECT(blur_), name, value);
  std::unique_lock lock(mutex_);
  const std::string_view which = name;
  if (G_VALUE_HOLDS_STRING(value))
    (which == "model" ? model_ : description_) =
        g_value_get_string(value) != nullptr ? g_value_get_string(value) : "";
  if (which == "detect-size") feed_.size = g_value_get_int(value);
  if (which == "detect-every") feed_.every = g_value_get_uint(value);
  if (which == "latency")
    feed_.latency = Time(std::min<guint64>(g_value_get_uint64(value), kPatience));
  lock.unlock();
  retime();
}

void Redactor::get_property(const char* name, GValue* value) const {
  const std::string_view which = name;
  if (is_one_of(name, {"lead", "hold"}))
    return g_object_get_property(G_OBJECT(regions_), name, value);
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(blur_), name) != nullptr) {
    g_object_get_property(G_OBJECT(blur_), name, value);
    if (which == "stats") {
      gst_structure_set(static_cast<GstStructure*>(g_value_get_boxed(value)), "frames-detected",
                        G_TYPE_UINT64, frames_detected_.load(), nullptr);
    }
    return;
  }
  const std::lock_guard lock(mutex_);
  if (G_VALUE_HOLDS_STRING(value))
    g_value_set_string(value, (which == "model" ? model_ : description_).c_str());
  if (which == "detect-size") g_value_set_int(value, feed_.size);
  if (which == "detect-every") g_value_set_uint(value, feed_.every);
  if (which == "latency") g_value_set_uint64(value, feed_.latency.count());
}

FeedSettings Redactor::feed_settings() const {
  const std::lock_guard lock(mutex_);
  return feed_;
}

// A frame has to wait for the next detection, and then for the detector.
void Redactor::retime() {
  std::unique_lock lock(mutex_);
  const auto max_age = static_cast<guint64>(feed_.max_age(frame_duration_).count());
  const Time skipped = std::max(feed_.interval(frame_duration_) - frame_duration_, Time{});
  const auto latency = static_cast<guint64>((feed_.latency + skipped).count());
  lock.unlock();
  guint64 before = 0;
  g_object_get(regions_, "latency", &before, nullptr);
  g_object_set(regions_, "max-age", max_age, nullptr);
  if (latency != before) g_object_set(regions_, "latency", latency, nullptr);
}

GstElement* Redactor::new_detector() const {
  std::unique_lock lock(mutex_);
  const std::string model = model_;
  const std::string description(trimmed(description_));
  lock.unlock();
  if (description.empty()) {
    GstElement* yunet =
        gst_element_factory_make_full("clyunet", "name", "yunet", "model", model.c_str(), nullptr);
    if (yunet != nullptr) return yunet;
    throw Error(Failure::no_device,
                "clredact has no detector, because clvideo was built without its own. Install "
                "libopencv-dnn-dev and build again, or set detector, or connect to detect.");
  }
  g_autoptr(GError) error = nullptr;
  GstElement* made = gst_parse_bin_from_description_full(description.c_str(), TRUE, nullptr,
                                                         GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (made != nullptr) return made;
  throw Error(Failure::settings,
              text("detector=\"", description,
                   "\" cannot be made: ", error != nullptr ? error->message : "it has no element",
                   ". Write it as for gst-launch-1.0, and install its plugins."));
}

void Redactor::start() {
  stop();
  frames_detected_ = 0;
  needs_handler_ = handler_.is_connected();
  if (!needs_handler_) detector_ = add(new_detector());
  const bool is_ours = detector_ == nullptr || !GST_IS_BIN(detector_);
  g_object_set(regions_, "timeout", is_ours ? kPatience : guint64(Limits{}.timeout.count()),
               nullptr);
  GstElement* last = size_filter_;
  bool is_linked = true;
  for (GstElement* next : {is_ours ? nullptr : converter_, detector_}) {
    if (next != nullptr)
      is_linked = is_linked && gst_element_link(std::exchange(last, next), next) != FALSE;
  }
  if (!is_linked || gst_element_link_pads(last, nullptr, regions_, "boxes_0") == FALSE) {
    throw Error(Failure::settings,
                "The elements in detector must take raw video and give it on, with their metas. "
                "Leave out any source or sink.");
  }
}

void Redactor::stop() {
  for (const auto& [element, name] : {std::pair(converter_, "sink"), {regions_, "boxes_0"}}) {
    const ObjectPtr<GstPad> sink = pad_of(element, name);
    if (const ObjectPtr<GstPad> peer{gst_pad_get_peer(sink.get())})
      gst_pad_unlink(peer.get(), sink.get());
  }
  if (detector_ == nullptr) return;
  gst_element_set_state(detector_, GST_STATE_NULL);
  gst_bin_remove(bin_, std::exchange(detector_, nullptr));
}

}  // namespace clvideo

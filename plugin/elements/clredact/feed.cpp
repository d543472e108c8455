#include "elements/clredact/feed.hpp"

#include "elements/caps/caps_features.hpp"
#include "elements/clredact/top_field.hpp"
#include "elements/clregions/branch.hpp"
#include "elements/clregions/limits.hpp"
#include "elements/clscale/scale_properties.hpp"
#include "elements/metas/metas.hpp"
#include "elements/transform/held_events.hpp"
#include "memory/formats/video_formats.hpp"
#include "pipeline/reporter.hpp"

namespace clvideo {
namespace {

// The frames on both sides of these are shown.
constexpr std::array kBreaks{GST_EVENT_FLUSH_STOP, GST_EVENT_STREAM_START, GST_EVENT_CAPS,
                             GST_EVENT_SEGMENT,    GST_EVENT_GAP,          GST_EVENT_SEGMENT_DONE,
                             GST_EVENT_EOS};

// Times real time. A faster way through a burst of frames would leave long stretches unseen.
constexpr int kCatchUpSpeed = 3;

struct FeedState {
  FeedState(GstElement* element, GstPad* sink, GstPad* source, Feed::Neighbours neighbours)
      : feed(sink, source, std::move(neighbours)), reporter(element) {}

  Feed feed;
  Reporter reporter;
};

struct GstClRedactFeed {
  GstElement parent;
  FeedState* state;
};
struct GstClRedactFeedClass {
  GstElementClass parent;
};
G_DEFINE_TYPE(GstClRedactFeed, gst_cl_redact_feed, GST_TYPE_ELEMENT)

FeedState*& feed_state(gpointer element) {
  return static_cast<GstClRedactFeed*>(element)->state;
}

void gst_cl_redact_feed_class_init(GstClRedactFeedClass* klass) {
  G_OBJECT_CLASS(klass)->finalize = [](GObject* element) {
    delete feed_state(element);
    G_OBJECT_CLASS(gst_cl_redact_feed_parent_class)->finalize(element);
  };
  klass->parent.change_state = [](GstElement* element, GstStateChange change) {
    const GstStateChangeReturn result =
        GST_ELEMENT_CLASS(gst_cl_redact_feed_parent_class)->change_state(element, change);
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY) {
      feed_state(element)->feed.reset();
      feed_state(element)->reporter.rearm();
    }
    return result;
  };
}

void gst_cl_redact_feed_init(GstClRedactFeed* /*self*/) {}

bool is_live_before(GstPad* sink) {
  const MiniObjectPtr<GstQuery> query(gst_query_new_latency());
  gboolean is_live = FALSE;
  if (gst_pad_peer_query(sink, query.get()) != FALSE)
    gst_query_parse_latency(query.get(), &is_live, nullptr, nullptr);
  return is_live != FALSE;
}

}  // namespace

GstElement* Feed::new_element(const char* name, Neighbours neighbours) {
  auto* element = GST_ELEMENT(g_object_new(gst_cl_redact_feed_get_type(), "name", name, nullptr));
  // A pad with no template takes only the caps that it already has.
  const auto new_pad = [](const char* pad, GstPadDirection direction) {
    const ObjectPtr<GstPadTemplate> kind(GST_PAD_TEMPLATE(
        gst_object_ref_sink(gst_pad_template_new(pad, direction, GST_PAD_ALWAYS, GST_CAPS_ANY))));
    return gst_pad_new_from_template(kind.get(), pad);
  };
  GstPad* sink = new_pad("sink", GST_PAD_SINK);
  GstPad* source = new_pad("src", GST_PAD_SRC);
  feed_state(element) = new FeedState(element, sink, source, std::move(neighbours));
  gst_pad_set_chain_function(sink, [](GstPad*, GstObject* own, GstBuffer* frame) {
    FeedState& state = *feed_state(own);
    return state.reporter.guard(GST_FLOW_ERROR,
                                [&] { return state.feed.on_frame(BufferPtr(frame)); });
  });
  gst_pad_set_event_function(sink, [](GstPad*, GstObject* own, GstEvent* event) {
    FeedState& state = *feed_state(own);
    return state.reporter.guard<gboolean>(
        FALSE, [&] { return state.feed.on_event(MiniObjectPtr<GstEvent>(event)); });
  });
  // A new size for the detector is no reason for the frames' source to negotiate.
  gst_pad_set_event_function(source, [](GstPad* pad, GstObject* own, GstEvent* event) -> gboolean {
    if (GST_EVENT_TYPE(event) != GST_EVENT_RECONFIGURE)
      return gst_pad_event_default(pad, own, event);
    gst_event_unref(event);
    return TRUE;
  });
  gst_element_add_pad(element, sink);
  gst_element_add_pad(element, source);
  return element;
}

Time Feed::frame_duration() const {
  const GstVideoInfo& info = run_.info;
  return info.fps_n > 0 ? Time(GST_SECOND * info.fps_d / info.fps_n) : kUsualFrameDuration;
}

bool Feed::on_event(MiniObjectPtr<GstEvent> event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  if (Reminder::has_sent(event.get())) {
    show_last_skipped();
    return true;
  }
  if (is_flagged(event.get(), GST_EVENT_TYPE_SERIALIZED)) {
    if (type == GST_EVENT_FLUSH_STOP) run_.last_skipped.reset();
    RotationTag tag = run_.tag;
    tag.on_event(event.get());
    if (tag.method() != run_.tag.method() || std::ranges::count(kBreaks, type) > 0) {
      show_last_skipped();
      run_.last_shown.reset();
    }
    run_.tag = tag;
  }
  if (type == GST_EVENT_SEGMENT) gst_event_copy_segment(event.get(), &run_.segment);
  if (type == GST_EVENT_CAPS) {
    run_.info = video_info_of(caps_in(event.get()));
    neighbours_.on_rate(frame_duration());
    ask_for_size();
    event.reset(gst_event_new_caps(top_field_caps(caps_in(event.get())).get()));
  }
  return gst_pad_push_event(source_, event.release()) != FALSE;
}

GstFlowReturn Feed::on_frame(BufferPtr frame) {
  // The bin's own tee was the last to stamp it.
  const std::vector<Stamp> stamps = stamps_on(frame.get());
  if (stamps.empty() || gst_buffer_get_size(frame.get()) == 0) return GST_FLOW_OK;
  const Moment& moment = stamps.back().moment;
  const FeedSettings settings = neighbours_.settings();
  reminder_.reset();
  if (!run_.is_live) run_.is_live = is_live_before(sink_);
  const Backlog backlog = backlog_behind(frame.get());
  // The frame has gone on without its result long ago.
  if (backlog.time > kStartUp + settings.max_age(frame_duration())) return GST_FLOW_OK;
  if (run_.last_skipped && (moment.is_counted || moment.time - run_.last_shown->time >=
                                                     settings.max_age(frame_duration()))) {
    if (const GstFlowReturn flow = show_last_skipped(); flow != GST_FLOW_OK) return flow;
  }
  if (!may_skip(moment, gst_buffer_get_size(frame.get()), settings, backlog))
    return show(std::move(frame), moment);
  ++run_.skipped;
  run_.last_skipped = std::move(frame);
  run_.last_skipped_at = moment;
  // If the source falls quiet, this leaves the detector half of the latency.
  if (*run_.is_live) reminder_.emplace(neighbours_.queue, frame_duration() + settings.latency / 2);
  return GST_FLOW_OK;
}

Feed::Backlog Feed::backlog_behind(GstBuffer* frame) const {
  if (run_.is_live != true || run_.segment.format != GST_FORMAT_TIME) return {};
  const GstClockTime due =
      gst_segment_to_running_time(&run_.segment, GST_FORMAT_TIME, GST_BUFFER_PTS(frame));
  // There is no hurry for a frame that has come before its time.
  if (GST_CLOCK_TIME_IS_VALID(due) && due > gst_element_get_current_running_time(neighbours_.queue))
    return {};
  guint frames = 0;
  guint64 time = 0;
  g_object_get(neighbours_.queue, "current-level-buffers", &frames, "current-level-time", &time,
               nullptr);
  return {frames, Time(time)};
}

bool Feed::may_skip(const Moment& moment, size_t bytes, const FeedSettings& settings,
                    const Backlog& backlog) const {
  if (!run_.last_shown || run_.last_shown->run != moment.run || moment.is_counted ||
      (run_.segment.flags & GST_SEGMENT_FLAG_TRICKMODE_KEY_UNITS) != 0)
    return false;
  const Time unseen = moment.time - run_.last_shown->time;
  // clregions has to hold every frame from one detection to the next.
  if (unseen >= settings.max_age(frame_duration()) ||
      (run_.skipped + 1) * bytes > kMostHeldBytes / 8 || run_.skipped > kMostHeldFrames / 8)
    return false;
  if (run_.skipped + 1 < settings.every) return true;
  return backlog.frames > 0 && unseen < kCatchUpSpeed * run_.last_detection_took;
}

GstFlowReturn Feed::show(BufferPtr frame, const Moment& moment) {
  run_.last_shown = moment;
  run_.skipped = 0;
  run_.last_skipped.reset();
  ask_for_size();
  const auto start = std::chrono::steady_clock::now();
  const GstFlowReturn flow =
      gst_pad_push(source_, top_field_of(std::move(frame), run_.info).release());
  run_.last_detection_took = std::chrono::steady_clock::now() - start;
  return flow;
}

GstFlowReturn Feed::show_last_skipped() {
  return run_.last_skipped ? show(std::move(run_.last_skipped), run_.last_skipped_at) : GST_FLOW_OK;
}

void Feed::ask_for_size() {
  const GstVideoInfo& info = run_.info;
  double aspect = 1.0 * info.width * info.par_n / info.height / info.par_d;
  if (orientation_of(run_.tag.method()).transposed) aspect = 1 / aspect;
  const int longer = neighbours_.settings().size;
  const int shorter =
      std::max(1, static_cast<int>(std::lround(longer * std::min(aspect, 1 / aspect))));
  const Size size = aspect >= 1 ? Size{longer, shorter} : Size{shorter, longer};
  if (std::exchange(run_.asked_for, size) == size) return;
  const CapsPtr caps(gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, "RGB",
                                         "colorimetry", G_TYPE_STRING, "sRGB", "width", G_TYPE_INT,
                                         size.width, "height", G_TYPE_INT, size.height,
                                         "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, nullptr));
  g_object_set(neighbours_.size_filter, "caps", caps.get(), nullptr);
}

}  // namespace clvideo

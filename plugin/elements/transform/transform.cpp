#include "elements/transform/transform.hpp"

#include "base/text.hpp"
#include "elements/caps/caps_features.hpp"
#include "elements/caps/refused_caps.hpp"
#include "elements/common/allocation.hpp"
#include "elements/common/memory_choice.hpp"
#include "elements/metas/metas.hpp"
#include "memory/formats/buffer_layout.hpp"
#include "memory/formats/video_formats.hpp"
#include "picture/crop_window.hpp"
#include "plan/copy_plan.hpp"

namespace clvideo {

Transform::Transform(GstBaseTransform* element, GObjectClass* klass,
                     Properties::ReadSettings read_own)
    : element_(element),
      properties_(klass, read_own),
      reporter_(std::make_shared<Reporter>(GST_ELEMENT(element))),
      link_(GST_ELEMENT(element), reporter_) {}

void Transform::set_property(std::string_view name, const GValue* value) {
  properties_.set(name, value);
  // Another device or path means other memory to offer.
  if (started_ && (name == "device" || name == "memory-path"))
    gst_base_transform_reconfigure_sink(element_);
}

void Transform::get_property(std::string_view name, GValue* value) {
  if (name == "stats") {
    g_value_take_boxed(value, link_.stats(latest_settings()->device.executor.profile).release());
  } else {
    properties_.get(name, value);
  }
}

void Transform::start() {
  link_.reset();
  if (opens_device_at_start()) {
    link_.follow_neighbours();
    link_.engine(latest_settings()->device);
  }
  started_ = true;
}

void Transform::stop() {
  started_ = false;
  streams_.reset();
  input_caps_.reset();
  negotiation_ = {.foreign_memory = true};
  held_events_ = {};
  has_proposed_blind_ = has_dropped_ = is_left_alone_ = false;
  latency_ = 0;
  // No later frame will come to find out that one of the last failed.
  link_.drain();
  link_.close();
}

CapsPtr Transform::transform_caps(GstPadDirection /*direction*/, GstCaps* caps) {
  return in_every_memory(caps, false, [](GstStructure*) {});
}

CapsPtr Transform::preferred_input(CapsPtr possible) const {
  return without_unshared_memory(std::move(possible), link_);
}

std::optional<Error> Transform::advice_on(const GstCaps* caps) const {
  return advice_on_refused(caps, element_->srcpad);
}

CapsPtr Transform::fixate_caps(GstPadDirection direction, GstCaps* caps, CapsPtr candidates) {
  const SettingsPtr settings = stream_settings();
  if (!is_handled(gst_caps_get_features(caps, 0)) ||
      (direction == GST_PAD_SINK && leaves_alone(caps, *settings)))
    return CapsPtr(gst_caps_fixate(candidates.release()));
  const Fixate fixate = [&](CapsPtr chosen) {
    return fixate_picture(direction, caps, std::move(chosen), *settings);
  };
  if (direction == GST_PAD_SRC) return fixate_in(system_memory(), candidates.get(), fixate);
  // A frame that needs nothing is not moved on the chance that the next element wants it elsewhere.
  const MemoryKind& present = *memory_kind_of(gst_caps_get_features(caps, 0));
  const bool may_stay =
      present.is_external() ? passes_any_memory() : !present.is_on_device() && !always_uploads();
  if (may_stay && !has_work(*settings)) {
    CapsPtr unmoved = fixate_in(present, candidates.get(), fixate);
    if (gst_caps_is_equal(unmoved.get(), caps) != FALSE) return unmoved;
  }
  return fixate_in_best_memory(element_->srcpad, link_, settings->device, always_uploads(),
                               candidates.get(), fixate);
}

CapsPtr Transform::fixate_picture(GstPadDirection /*direction*/, GstCaps* /*caps*/,
                                  CapsPtr candidates, const Settings& /*settings*/) {
  return CapsPtr(gst_caps_fixate(candidates.release()));
}

void Transform::set_caps(GstCaps* input, GstCaps* output) {
  const SettingsPtr settings = stream_settings();
  streams_.reset();
  input_caps_.reset(gst_caps_ref(input));
  link_.drain();
  negotiation_ = {.same_caps = gst_caps_is_equal(input, output) != FALSE, .foreign_memory = true};
  is_left_alone_ = negotiation_.same_caps && leaves_alone(input, *settings);
  if (is_handled(gst_caps_get_features(input, 0)) && !is_left_alone_) {
    std::pair<Stream, Stream> streams(interpreted(input).get(), output);
    link_.follow_neighbours();
    link_.engine(settings->device)->check_streams(streams.first, streams.second);
    const GstVideoInfo& info = streams.first.info;
    negotiation_.foreign_memory = false;
    negotiation_.separate_views =
        GST_VIDEO_INFO_MULTIVIEW_MODE(&info) == GST_VIDEO_MULTIVIEW_MODE_SEPARATED &&
        info.views > 1;
    const MemoryKind& to = *streams.second.memory;
    negotiation_.output_on_device = to.is_on_device();
    negotiation_.output_external = to.is_external();
    negotiation_.crosses_apis = streams.first.memory->is_external() != to.is_external();
    negotiation_.uploads_anyway = always_uploads() && !to.is_on_device();
    streams_ = std::move(streams);
    on_new_caps(*settings);
    built_for_.reset();
    build_programs(settings);
  }
  const GstClockTime latency = streams_ ? frames_held() * frame_duration(streams_->first.info) : 0;
  if (latency_.exchange(latency) != latency)
    gst_element_post_message(GST_ELEMENT(element_), gst_message_new_latency(GST_OBJECT(element_)));
  const bool passthrough = negotiation_.is_passthrough(has_work(*settings));
  negotiation_.transparent = passthrough && !has_proposed_blind_;
  gst_base_transform_set_passthrough(element_, static_cast<gboolean>(passthrough));
  if (std::exchange(has_proposed_blind_, false)) gst_base_transform_reconfigure_sink(element_);
}

void Transform::catch_up_with_pads() {
  const CapsPtr input(gst_pad_get_current_caps(element_->sinkpad));
  if (input_caps_ && input && gst_caps_is_equal(input.get(), input_caps_.get()) == FALSE)
    set_caps_anew();
}

void Transform::set_caps_anew() {
  const CapsPtr input(gst_pad_get_current_caps(element_->sinkpad));
  const CapsPtr output(gst_pad_get_current_caps(element_->srcpad));
  if (!input || !output) return;
  set_caps(input.get(), output.get());
  gst_base_transform_reconfigure_src(element_);
}

// A build in the middle of a stream would stop it for seconds, and one in the background stalls
// the driver for every other.
void Transform::build_programs(const SettingsPtr& settings) {
  if (built_for_ == settings) return;
  const SettingsPtr last = std::exchange(built_for_, nullptr);
  if (last && last->device == settings->device && warms_up_alike(*last, *settings)) {
    built_for_ = settings;
    return;
  }
  device_ = link_.engine(settings->device)->device()->info();
  std::vector<Plan> plans = warm_up_plans(*settings);
  const Picture& from = input()->picture;
  const Picture& to = output()->picture;
  // An element that holds frames makes no plain copies.
  if (frames_held() == 0 && ((from.format == to.format && from.size == to.size) ||
                             GST_VIDEO_INFO_IS_INTERLACED(&input()->info))) {
    Picture copied = to;
    copied.packed_at = to.packed_at ? from.packed_at : std::nullopt;
    plans.push_back(plan_copy(copied, to));
  }
  link_.build(settings->device, plans, std::array{input()}, *output());
  build_more(*settings);
  built_for_ = settings;
}

void Transform::decide_allocation(GstQuery* query) {
  const DownstreamAllocation downstream =
      clvideo::decide_allocation(query, streams_ ? &streams_->second : nullptr);
  negotiation_.downstream_reads_video_meta = downstream.reads_video_meta;
  negotiation_.downstream_reads_on_device = downstream.reads_on_device;
  held_downstream_ = downstream.held_buffers;
}

bool Transform::propose_allocation(GstQuery* downstream, GstQuery* query) {
  // Upstream may want its buffers back, to configure their pool again.
  link_.drain();
  if (downstream == nullptr) {
    negotiation_.transparent = true;
    return gst_pad_peer_query(element_->srcpad, query) != FALSE;
  }
  has_proposed_blind_ = held_events_.is_holding();
  const bool is_answered = clvideo::propose_allocation(
      query, downstream, {.crop = takes_crop_meta(), .overlay = overlay_use()},
      [&] { return link_.engine(stream_settings()->device); });
  if (is_answered && held_downstream_ > 0 && may_forward(*stream_settings()))
    ask_for_more_buffers(query, held_downstream_);
  return is_answered;
}

void Transform::on_sink_event(MiniObjectPtr<GstEvent>& event) {
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_CAPS) {
    check_frame_size(size_in(caps_in(event.get())));
  } else if (GST_EVENT_TYPE(event.get()) == GST_EVENT_FLUSH_STOP) {
    reporter_->rearm();
  } else if (GST_EVENT_TYPE(event.get()) == GST_EVENT_EOS) {
    link_.drain();
  }
}

bool Transform::drops(GstBuffer* buffer) {
  if (!streams_ || gst_buffer_get_size(buffer) > 0 || is_empty_gap(buffer)) return false;
  if (!std::exchange(has_dropped_, true)) {
    post_warning(GST_ELEMENT(element_),
                 "A buffer holds no picture, so it is dropped, as any more will be. Flag it as GAP "
                 "to have it passed on.",
                 WarningOf::stream);
  }
  return true;
}

void Transform::begin_frame(GstBuffer* buffer) {
  const GstSegment& segment = element_->segment;
  const GstClockTime time =
      segment.format == GST_FORMAT_TIME
          ? gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer))
          : GST_CLOCK_TIME_NONE;
  if (GST_CLOCK_TIME_IS_VALID(time)) gst_object_sync_values(GST_OBJECT(element_), time);
  SettingsPtr settings = settings_for(buffer);
  if (!is_empty_gap(buffer)) on_arrival(buffer, *settings);
  const bool passthrough = negotiation_.is_passthrough(has_work(*settings));
  gst_base_transform_set_passthrough(element_, static_cast<gboolean>(passthrough));
  if (!passthrough && std::exchange(negotiation_.transparent, false)) {
    gst_base_transform_reconfigure_src(element_);
    gst_base_transform_reconfigure_sink(element_);
  }
  frame_settings_ = std::move(settings);
}

BufferPtr Transform::process(BufferPtr buffer) {
  const SettingsPtr settings = std::exchange(frame_settings_, nullptr);
  invariant(settings != nullptr, "a frame is begun before it is processed");
  if (is_empty_gap(buffer.get())) return buffer;
  // A setting may have changed this and left the caps as they were.
  if (negotiation_.same_caps && leaves_alone(input_caps_.get(), *settings) != is_left_alone_)
    set_caps_anew();
  if (streams_) {
    build_programs(settings);
    return filter(std::move(buffer), settings);
  }
  route_frame(negotiation_, {.has_work = has_work(*settings)});
  link_.count_frame();
  return buffer;
}

BufferPtr Transform::filter(BufferPtr buffer, const SettingsPtr& settings) {
  PlannedFrame frame = unchanged_frame(buffer.get());
  plan_frame(buffer.get(), *settings, frame);
  buffer = send(std::move(buffer), std::move(frame), *settings);
  link_.count_frame();
  return buffer;
}

bool Transform::downloads(const Settings& settings) {
  const bool is_wanted = link_.engine(settings.device)->host_demand().wants_next_frame();
  return route_frame(negotiation_,
                     {.has_work = true, .has_passes = true, .host_wants_frames = is_wanted})
      .download;
}

Transform::PlannedFrame Transform::unchanged_frame(GstBuffer* buffer) const {
  const InputFrame stored = stored_frame(buffer, *input());
  const Size size = input()->picture.size;
  const Rect visible = visible_area(buffer, input()->info);
  const auto [area, shown] =
      CropWindow::around(visible, stored.picture.size, size, stored.picture.alignment());
  PlannedFrame frame{.input = part_of(stored, area),
                     .output = output_picture(*output(), stored.picture.scan),
                     .change = {.shown = shown}};
  if (!Rect::of(size).contains(visible)) frame.change.moved = Framing{area, Rect::of(area.size())};
  return frame;
}

BufferPtr Transform::send(BufferPtr buffer, PlannedFrame frame, const Settings& settings) {
  const std::shared_ptr<Engine> engine = link_.engine(settings.device);
  const GstVideoInfo& info = input()->info;
  const bool has_plan = frame.plan && !frame.plan->passes.empty();
  FrameFacts facts{.has_work = has_work(settings) && !forwards_external_frames(),
                   .has_passes = has_plan || !frame.sources.empty(),
                   .host_wants_frames = engine->host_demand().wants_next_frame()};
  if (!facts.has_passes) {
    facts.on_device = engine->is_on_device(buffer.get());
    facts.default_layout = has_default_layout(buffer.get(), info);
    facts.cropped_elsewhere = frame.change.moved.has_value();
  }
  const auto [route, download] = route_frame(negotiation_, facts);
  if (route == Route::forward) {
    check_planes(buffer.get(), info, input()->picture);
    link_.forward(settings.device, buffer.get(), download);
    return buffer;
  }
  if (frame.change.shown.empty()) {
    throw Error(Failure::bad_frame,
                text("The buffer's crop meta does not fit in the caps' ", info.width, "x",
                     info.height, ". Give the caps the crop's size, or put clscale first."));
  }
  if (frame.sources.empty()) frame.sources = {frame.input};
  if (!has_plan) {
    const Picture& from = frame.sources.front().picture;
    frame.plan =
        copy_plans_.get({from, frame.output}, [&] { return plan_copy(from, frame.output); });
  }
  const bool inputs_vary = frame.sources.size() > 1;
  BufferPtr result = link_.run(settings.device, {frame.plan, std::move(frame.sources), output(),
                                                 frame.output, download, inputs_vary});
  carry_over(frame.input, result.get(), *output(), frame.change);
  return result;
}

}  // namespace clvideo

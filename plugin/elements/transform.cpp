#include "elements/transform.hpp"

#include "elements/caps_features.hpp"
#include "elements/metas.hpp"
#include "memory/allocator.hpp"
#include "memory/buffer_layout.hpp"
#include "memory/video_formats.hpp"
#include "plan/copy_plan.hpp"
#include "plan/crop_window.hpp"
#include "plan/text.hpp"

namespace clvideo {
namespace {

Scan scan_of(GstBuffer* buffer, const Stream& stream) {
  if (stream.info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED) {
    return GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED) ? Scan::interleaved
                                                                            : Scan::progressive;
  }
  const bool bottom = stream.picture.is_one_field() && GST_VIDEO_BUFFER_IS_BOTTOM_FIELD(buffer);
  return bottom ? Scan::bottom_field : stream.picture.scan;
}

ObjectPtr<GstBufferPool> first_pool_in(GstQuery* allocation) {
  GstBufferPool* pool = nullptr;
  if (gst_query_get_n_allocation_pools(allocation) > 0)
    gst_query_parse_nth_allocation_pool(allocation, 0, &pool, nullptr, nullptr, nullptr);
  return ObjectPtr<GstBufferPool>(pool);
}

void copy_timing(GstBuffer* from, GstBuffer* to) {
  const auto what =
      static_cast<GstBufferCopyFlags>(GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS);
  gst_buffer_copy_into(to, from, what, 0, -1);
}

}  // namespace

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
  link_.follow_cuda();
  link_.engine(latest_settings()->device);
  started_ = true;
}

void Transform::stop() {
  started_ = false;
  streams_.reset();
  input_caps_.reset();
  negotiation_ = {.foreign_memory = true};
  logged_plan_.reset();
  held_events_ = {};
  has_proposed_blind_ = has_dropped_ = false;
  // No later frame will come to find out that one of the last failed.
  link_.drain();
  link_.close();
}

CapsPtr Transform::transform_caps(GstPadDirection /*direction*/, GstCaps* caps) {
  return in_every_memory(caps, false, [](GstStructure*) {});
}

// NVIDIA's decoders take CUDA memory if it is there at all, so last place is not enough.
CapsPtr Transform::preferred_input(CapsPtr possible) const {
  if (link_.may_import()) return possible;
  return preferring(std::move(possible), [](auto*, const GstCapsFeatures* features) {
    const MemoryKind* memory = memory_kind_of(features);
    return memory == nullptr || !memory->is_external;
  });
}

// On the device, and best first.
std::vector<const MemoryKind*> Transform::wanted_memories(const Settings& settings) {
  const CapsPtr peer(gst_pad_peer_query_caps(element_->srcpad, nullptr));
  std::vector<const MemoryKind*> wanted;
  for (const MemoryKind& memory : memory_kinds()) {
    const bool named = names_memory(peer.get(), memory);
    if (memory.is_external ? named && link_.shares_with_cuda(settings.device)
                           : memory.is_on_device && (named || always_uploads()))
      wanted.push_back(&memory);
  }
  return wanted;
}

CapsPtr Transform::fixate_caps(GstPadDirection direction, GstCaps* caps, CapsPtr candidates) {
  if (!is_handled(gst_caps_get_features(caps, 0)))
    return CapsPtr(gst_caps_fixate(candidates.release()));
  const SettingsPtr settings = stream_settings();
  const auto in_memory = [&](const MemoryKind& memory) {
    const auto test = [&](auto*, auto* features) { return memory_kind_of(features) == &memory; };
    const auto is_own = [](auto*, auto* features) {
      return memory_kind_of(features) == &opencl_memory();
    };
    CapsPtr chosen = preferring(CapsPtr(gst_caps_ref(candidates.get())), test);
    return fixate_picture(direction, caps, preferring(std::move(chosen), is_own), *settings);
  };
  if (direction == GST_PAD_SRC) return in_memory(system_memory());
  // A frame that needs nothing is not moved on the chance that the next element wants it elsewhere.
  const MemoryKind& present = *memory_kind_of(gst_caps_get_features(caps, 0));
  const bool may_stay =
      present.is_external ? passes_any_memory() : !present.is_on_device && !always_uploads();
  if (may_stay && !has_work(*settings)) {
    CapsPtr unmoved = in_memory(present);
    if (gst_caps_is_equal(unmoved.get(), caps) != FALSE) return unmoved;
  }
  const auto format = [](const CapsPtr& fixed) {
    return std::string(gst_structure_get_string(gst_caps_get_structure(fixed.get(), 0), "format"));
  };
  for (const MemoryKind* memory : wanted_memories(*settings)) {
    // Device memory takes fewer formats, and is not worth a conversion.
    const std::string host_format = format(in_memory(system_memory()));
    CapsPtr on_device = in_memory(*memory);
    if (format(on_device) == host_format) return on_device;
  }
  return in_memory(system_memory());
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
  if (is_handled(gst_caps_get_features(input, 0))) {
    std::pair<Stream, Stream> streams(interpreted(input).get(), output);
    link_.follow_cuda();
    link_.engine(settings->device)->check_streams(streams.first, streams.second);
    const GstVideoInfo& info = streams.first.info;
    negotiation_.foreign_memory = false;
    negotiation_.separate_views =
        GST_VIDEO_INFO_MULTIVIEW_MODE(&info) == GST_VIDEO_MULTIVIEW_MODE_SEPARATED &&
        info.views > 1;
    const MemoryKind& to = *streams.second.memory;
    negotiation_.output_on_device = to.is_on_device;
    negotiation_.output_external = to.is_external;
    negotiation_.crosses_apis = streams.first.memory->is_external != to.is_external;
    negotiation_.uploads_anyway = always_uploads() && !to.is_on_device;
    streams_ = std::move(streams);
    on_new_caps(*settings);
    built_for_.reset();
    build_programs(settings);
  }
  const bool passthrough = negotiation_.is_passthrough(has_work(*settings));
  negotiation_.transparent = passthrough && !has_proposed_blind_;
  gst_base_transform_set_passthrough(element_, static_cast<gboolean>(passthrough));
  if (std::exchange(has_proposed_blind_, false)) gst_base_transform_reconfigure_sink(element_);
}

void Transform::catch_up_with_pads() {
  const CapsPtr input(gst_pad_get_current_caps(element_->sinkpad));
  const CapsPtr output(gst_pad_get_current_caps(element_->srcpad));
  if (!input_caps_ || !input || !output ||
      gst_caps_is_equal(input.get(), input_caps_.get()) != FALSE)
    return;
  set_caps(input.get(), output.get());
  gst_base_transform_reconfigure_src(element_);
}

// A build in the middle of a stream would stop it for seconds, and one in the background stalls
// the driver for every other.
void Transform::build_programs(const SettingsPtr& settings) {
  if (built_for_ == settings) return;
  const SettingsPtr last = std::exchange(built_for_, nullptr);
  if (last && last->device == settings->device && foresee_alike(*last, *settings)) {
    built_for_ = settings;
    return;
  }
  const std::shared_ptr<Engine> engine = link_.engine(settings->device);
  is_on_discrete_gpu_ = !engine->device()->info().shares_host_memory();
  std::vector<Plan> plans = foresee(*settings);
  const Picture& from = input()->picture;
  const Picture& to = output()->picture;
  if ((from.format == to.format && from.size == to.size) ||
      GST_VIDEO_INFO_IS_INTERLACED(&input()->info))
    plans.push_back(plan_copy(to, to));
  try {
    engine->build(std::move(plans), *input(), *output());
  } catch (...) {
    link_.close();
    throw;
  }
  built_for_ = settings;
}

void Transform::decide_allocation(GstQuery* query) {
  const auto announces = [&](GType api) {
    return gst_query_find_allocation_meta(query, api, nullptr) != FALSE;
  };
  negotiation_.downstream_reads_video_meta = announces(GST_VIDEO_META_API_TYPE);
  negotiation_.downstream_reads_on_device = announces(device_reader_api());
  if (streams_ && output()->memory->is_external)
    streams_->second.proposed_pool = first_pool_in(query);
  // The engine has its own pool, and GstBaseTransform would start this one for nothing.
  while (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_remove_nth_allocation_pool(query, 0);
}

bool Transform::propose_allocation(GstQuery* downstream, GstQuery* query) {
  // Upstream may want its buffers back, to configure their pool again.
  link_.drain();
  if (downstream == nullptr) {
    negotiation_.transparent = true;
    return gst_pad_peer_query(element_->srcpad, query) != FALSE;
  }
  has_proposed_blind_ = held_events_.is_holding();
  GstCaps* caps = nullptr;
  gboolean wants_pool = FALSE;
  gst_query_parse_allocation(query, &caps, &wants_pool);
  if (caps == nullptr || !is_handled(gst_caps_get_features(caps, 0))) return false;
  const Stream offered(caps);
  link_.engine(stream_settings()->device)->offer_memory(query, offered, wants_pool != FALSE);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  if (takes_crop_meta())
    gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, nullptr);
  if (packing_of(offered.info.finfo->format) != Packing::on_host)
    gst_query_add_allocation_meta(query, device_reader_api(), nullptr);
  for (guint i = 0; i < gst_query_get_n_allocation_metas(downstream); ++i) {
    const GstStructure* params = nullptr;
    const GType api = gst_query_parse_nth_allocation_meta(downstream, i, &params);
    const gchar* const* tags = gst_meta_api_type_get_tags(api);
    const bool untagged = tags == nullptr || *tags == nullptr;
    if (api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE ? takes_overlay_meta() : untagged) {
      gst_query_add_allocation_meta(query, api, params);
    }
  }
  return true;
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
  if (streams_) {
    build_programs(settings);
    PlannedFrame frame = unchanged_frame(buffer.get());
    plan_frame(buffer.get(), *settings, frame);
    const std::shared_ptr<Engine> engine = link_.engine(settings->device);
    try {
      buffer = send(*engine, std::move(buffer), std::move(frame), has_work(*settings));
    } catch (...) {
      link_.close();
      throw;
    }
  } else {
    route_frame(negotiation_, {.has_work = has_work(*settings)});
  }
  link_.count_frame();
  return buffer;
}

Transform::PlannedFrame Transform::unchanged_frame(GstBuffer* buffer) const {
  PlannedFrame frame{{.input = input()->picture, .output = output()->picture}};
  frame.input.scan = frame.output.scan = scan_of(buffer, *input());
  if (frame.input.scan == Scan::interleaved) {
    frame.input.has_spare_chroma_row = holds_spare_chroma_row(buffer, input()->info);
    frame.output.has_spare_chroma_row =
        !output()->memory->is_external && has_room_for_spare_chroma_row(output()->info);
  }
  const Rect visible = visible_area(buffer, input()->info);
  const auto [area, shown] = CropWindow::around(visible, stored_size(buffer, input()->info),
                                                frame.input.size, frame.input.alignment());
  frame.origin = area.corner();
  frame.shown = shown;
  if (!Rect::of(frame.input.size).contains(visible))
    frame.moved = Framing{area, Rect::of(area.size())};
  return frame;
}

BufferPtr Transform::send(Engine& engine, BufferPtr buffer, PlannedFrame frame, bool has_work) {
  const GstVideoInfo& info = input()->info;
  FrameFacts facts{.has_work = has_work,
                   .has_passes = frame.plan && !frame.plan->passes.empty(),
                   .host_wants_frames = engine.host_demand().wants_next_frame()};
  if (!facts.has_passes) {
    facts.on_device = engine.is_on_device(buffer.get());
    facts.default_layout = has_default_layout(buffer.get(), info);
    facts.cropped_elsewhere = frame.moved.has_value();
  }
  const auto [route, download] = route_frame(negotiation_, facts);
  if (route == Route::forward) {
    check_planes(buffer.get(), info, input()->picture);
    engine.check();
    if (download) engine.start_download(buffer.get());
    return buffer;
  }
  if (route == Route::copy) {
    frame.plan = copy_plans_.get({frame.input, frame.output},
                                 [&] { return plan_copy(frame.input, frame.output); });
  }
  return run(engine, buffer.get(), frame, download);
}

BufferPtr Transform::run(Engine& engine, GstBuffer* buffer, const PlannedFrame& frame,
                         bool download) {
  if (frame.shown.empty()) {
    throw Error(Failure::bad_frame, text("The buffer's crop meta does not fit in the caps' ",
                                         input()->info.width, "x", input()->info.height,
                                         ". Give the caps the crop's size, or put clscale first."));
  }
  BufferPtr result = engine.run(buffer, *input(), *output(), frame, download);
  log_plan(frame.plan, engine.path());
  copy_timing(buffer, result.get());
  if (frame.swaps_fields) {
    const GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER(&output()->info);
    GST_BUFFER_FLAGS(result.get()) ^= GST_VIDEO_BUFFER_FLAG_TFF;
    if (order == GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST)
      GST_BUFFER_FLAG_UNSET(result.get(), GST_VIDEO_BUFFER_FLAG_TFF);
  }
  if (frame.moved) {
    move_metas(buffer, result.get(),
               {*frame.moved, &input()->info, &output()->info, frame.backdrop});
    if (frame.shown != Rect::of(frame.output.size)) add_crop_meta(result.get(), frame.shown);
  } else {
    copy_metas(buffer, result.get());
  }
  return result;
}

void Transform::log_plan(const std::shared_ptr<const Plan>& plan, MemoryPath path) {
  // Plans that change on every frame would drown the rest.
  const bool is_alike = logged_plan_ && logged_plan_->passes.size() == plan->passes.size();
  const GstDebugLevel level = is_alike ? GST_LEVEL_DEBUG : GST_LEVEL_INFO;
  if (logged_plan_ != plan && gst_debug_category_get_threshold(GST_CAT_DEFAULT) >= level) {
    GST_CAT_LEVEL_LOG(GST_CAT_DEFAULT, level, element_, "plan on the %s path: %s", name_of(path),
                      text(*plan).c_str());
  }
  logged_plan_ = plan;
}

}  // namespace clvideo

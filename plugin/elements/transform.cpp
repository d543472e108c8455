#include "elements/transform.hpp"

#include "elements/caps_features.hpp"
#include "elements/metas.hpp"
#include "plan/text.hpp"
#include "memory/buffer_planes.hpp"
#include "memory/video_formats.hpp"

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

void copy_timing(GstBuffer* from, GstBuffer* to) {
  const auto what =
      static_cast<GstBufferCopyFlags>(GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS);
  gst_buffer_copy_into(to, from, what, 0, -1);
}

}  // namespace

Transform::Transform(GstBaseTransform* element, GObjectClass* klass)
    : element_(element),
      properties_(klass),
      reporter_(std::make_shared<Reporter>(GST_ELEMENT(element))),
      link_(GST_ELEMENT(element), properties_, reporter_) {
  g_auto(GValue) device = G_VALUE_INIT;
  g_value_set_string(g_value_init(&device, G_TYPE_STRING), default_device().c_str());
  properties_.set("device", &device);
}

void Transform::set_property(std::string_view name, const GValue* value) {
  properties_.set(name, value);
  // Another device or path means other memory to offer.
  if (started_ && (name == "device" || name == "memory-path"))
    gst_base_transform_reconfigure_sink(element_);
}

void Transform::get_property(std::string_view name, GValue* value) {
  if (name == "stats") {
    g_value_take_boxed(value, link_.stats().release());
  } else {
    properties_.get(name, value);
  }
}

void Transform::start() {
  link_.reset_counters();
  link_.engine();
  started_ = true;
}

void Transform::stop() {
  started_ = false;
  link_.close();
  streams_.reset();
  logged_plan_.reset();
}

CapsPtr Transform::transform_caps(GstPadDirection /*direction*/, GstCaps* caps) {
  return in_either_memory(caps, false, [](GstStructure*) {});
}

CapsPtr Transform::fixate_caps(GstPadDirection direction, GstCaps* caps, CapsPtr candidates) {
  if (!is_handled(gst_caps_get_features(caps, 0)))
    return CapsPtr(gst_caps_fixate(candidates.release()));
  const auto in_memory = [&](bool device) {
    const auto test = [&](auto*, auto* features) { return is_device_memory(features) == device; };
    return fixate_picture(direction, caps,
                          preferring(CapsPtr(gst_caps_ref(candidates.get())), test));
  };
  if (direction == GST_PAD_SRC || !peer_asks_for_device_memory(element_->srcpad))
    return in_memory(false);
  // A frame that needs nothing is not uploaded on the chance that the next element wants it.
  CapsPtr on_host = in_memory(false);
  if (!has_work() && gst_caps_is_equal(on_host.get(), caps) != FALSE) return on_host;
  // Device memory takes fewer formats, and is not worth a conversion.
  CapsPtr on_device = in_memory(true);
  const auto format = [](const CapsPtr& fixed) {
    return gst_structure_get_string(gst_caps_get_structure(fixed.get(), 0), "format");
  };
  return g_strcmp0(format(on_host), format(on_device)) == 0 ? std::move(on_device)
                                                            : std::move(on_host);
}

CapsPtr Transform::fixate_picture(GstPadDirection /*direction*/, GstCaps* /*caps*/,
                                  CapsPtr candidates) {
  return CapsPtr(gst_caps_fixate(candidates.release()));
}

void Transform::set_caps(GstCaps* input, GstCaps* output) {
  streams_.reset();
  same_caps_ = gst_caps_is_equal(input, output) != FALSE;
  if (is_handled(gst_caps_get_features(input, 0))) {
    std::pair<Stream, Stream> streams(input, output);
    link_.engine()->check_streams(streams.first, streams.second);
    streams_ = std::move(streams);
    on_new_caps();
  }
  downstream_reads_video_meta_ = downstream_reads_on_device_ = false;
  transparent_ = same_caps_ && !has_work();
  gst_base_transform_set_passthrough(element_, static_cast<gboolean>(transparent_.load()));
}

void Transform::decide_allocation(GstQuery* query) {
  const auto announces = [&](GType api) {
    return gst_query_find_allocation_meta(query, api, nullptr) != FALSE;
  };
  downstream_reads_video_meta_ = announces(GST_VIDEO_META_API_TYPE);
  downstream_reads_on_device_ = announces(device_reader_api());
  // The engine has its own pool, and GstBaseTransform would start this one for nothing.
  while (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_remove_nth_allocation_pool(query, 0);
}

bool Transform::propose_allocation(GstQuery* downstream, GstQuery* query) {
  if (downstream == nullptr) {
    transparent_ = true;
    return gst_pad_peer_query(element_->srcpad, query) != FALSE;
  }
  GstCaps* caps = nullptr;
  gboolean wants_pool = FALSE;
  gst_query_parse_allocation(query, &caps, &wants_pool);
  if (caps == nullptr) return false;
  link_.engine()->offer_memory(query, caps, wants_pool != FALSE);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  if (takes_crop_meta())
    gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, nullptr);
  if (is_native(video_info_of(caps).finfo->format))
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
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event.get(), &caps);
    check_frame_size(size_in(caps));
  } else if (GST_EVENT_TYPE(event.get()) == GST_EVENT_FLUSH_STOP) {
    reporter_->rearm();
  } else if (GST_EVENT_TYPE(event.get()) == GST_EVENT_EOS) {
    // No later frame will come to find out that one of the last failed.
    link_.drain();
  }
}

void Transform::before_frame(GstBuffer* buffer) {
  const GstSegment& segment = element_->segment;
  const GstClockTime time =
      segment.format == GST_FORMAT_TIME
          ? gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer))
          : GST_CLOCK_TIME_NONE;
  if (GST_CLOCK_TIME_IS_VALID(time)) gst_object_sync_values(GST_OBJECT(element_), time);
  if (streams_) on_arrival(buffer);
  const bool passthrough = same_caps_ && !has_work();
  gst_base_transform_set_passthrough(element_, static_cast<gboolean>(passthrough));
  if (!passthrough && transparent_.exchange(false)) {
    gst_base_transform_reconfigure_src(element_);
    gst_base_transform_reconfigure_sink(element_);
  }
}

BufferPtr Transform::process(BufferPtr buffer) {
  if (!streams_) {
    if (!same_caps_ || has_work()) {
      throw Error(Failure::unsupported,
                  "Frames in this kind of memory can only be passed through. "
                  "Download them to system memory first.");
    }
    link_.count_frame();
    return buffer;
  }
  Frames frames = plan_frame(buffer.get(), unchanged_frames(buffer.get()));
  const std::shared_ptr<Engine> engine = link_.engine();
  Work& work = frames.work;
  const bool is_idle = !work.plan || work.plan->passes.empty();
  const bool must_upload =
      !same_caps_ && is_device_memory(output()->caps.get()) && !engine->is_on_device(buffer.get());
  const bool must_tidy = !transparent_ && !downstream_reads_video_meta_ &&
                         !is_device_memory(output()->caps.get()) &&
                         !has_default_layout(buffer.get(), input()->info);
  if (is_idle && (must_upload || must_tidy)) {
    work.plan = copy_plans_.get(work.input, [&] {
      PlanBuilder builder;
      builder.add_copy_of_planes(work.input);
      return builder.finish(work.input);
    });
  }
  try {
    buffer = work.plan && !work.plan->passes.empty() ? run(*engine, buffer.get(), frames)
                                                     : pass_on(*engine, std::move(buffer));
  } catch (...) {
    link_.close();
    throw;
  }
  link_.count_frame();
  return buffer;
}

Transform::Frames Transform::unchanged_frames(GstBuffer* buffer) const {
  Frames frames{{.input = input()->picture, .output = output()->picture}};
  frames.work.input.scan = frames.work.output.scan = scan_of(buffer, *input());
  // When the caps give a crop meta's size, the frame that goes on is the cropped one.
  const Rect visible = visible_area(buffer, input()->info);
  if (visible.size() == input()->picture.size && (visible.x.begin > 0 || visible.y.begin > 0)) {
    const Size block = frames.work.input.alignment();
    const Size origin{visible.x.begin / block.width * block.width,
                      visible.y.begin / block.height * block.height};
    frames.work.input_origin = origin;
    frames.moved = Framing{{{origin.width, origin.width + visible.x.size()},
                            {origin.height, origin.height + visible.y.size()}},
                           Rect::of(visible.size())};
  }
  return frames;
}

BufferPtr Transform::run(Engine& engine, GstBuffer* buffer, const Frames& frames) {
  BufferPtr result = engine.run(buffer, *input(), *output(), frames.work, should_download());
  // Plans that change on every frame would drown the rest.
  const GstDebugLevel level =
      logged_plan_ && logged_plan_->passes.size() == frames.work.plan->passes.size()
          ? GST_LEVEL_DEBUG
          : GST_LEVEL_INFO;
  if (logged_plan_ != frames.work.plan &&
      gst_debug_category_get_threshold(GST_CAT_DEFAULT) >= level) {
    GST_CAT_LEVEL_LOG(GST_CAT_DEFAULT, level, element_, "plan on the %s path: %s",
                      name_of(engine.path()), text(*frames.work.plan).c_str());
  }
  logged_plan_ = frames.work.plan;
  copy_timing(buffer, result.get());
  if (frames.moved) {
    move_metas(buffer, result.get(), {*frames.moved, &input()->info, &output()->info});
  } else {
    copy_metas(buffer, result.get());
  }
  return result;
}

BufferPtr Transform::pass_on(Engine& engine, BufferPtr buffer) const {
  check_planes(buffer.get(), input()->info, plane_shapes(input()->picture));
  if (!transparent_ && should_download()) engine.start_download(buffer.get());
  return buffer;
}

bool Transform::should_download() const {
  const bool stays = is_device_memory(output()->caps.get()) || downstream_reads_on_device_;
  return !stays || link_.host_wants_frames();
}

}  // namespace clvideo

#include "elements/clcompositor/mixer.hpp"

#include "base/text.hpp"
#include "elements/clcompositor/mixer_caps.hpp"
#include "elements/clscale/scale_properties.hpp"
#include "elements/common/frames.hpp"
#include "elements/common/memory_choice.hpp"
#include "elements/detections/detections.hpp"
#include "memory/formats/buffer_layout.hpp"

namespace clvideo {
namespace {

struct MixerProperties final : Settings {
  static std::unique_ptr<Settings> read(const Properties::Reader& read) {
    auto settings = std::make_unique<MixerProperties>();
    settings->background = read.choice<Underlay>("background");
    settings->filter.method = read.choice<ScaleMethod>("method");
    return settings;
  }

  Underlay background = Underlay::checker;
  ScaleFilter filter;
};

}  // namespace

std::vector<GParamSpec*> Mixer::specs() {
  const GType backgrounds = register_enum("GstClvideoBackground",
                                          {{"checker", "Gray squares"},
                                           {"black", "Black"},
                                           {"white", "White"},
                                           {"transparent", "Transparent, or black without alpha"}});
  std::vector<GParamSpec*> all = common_properties();
  all.push_back(g_param_spec_enum("background", "Background", "What lies below every picture",
                                  backgrounds, 0, kLive));
  all.push_back(scale_method_property());
  all.push_back(g_param_spec_boolean(
      "ignore-inactive-pads", "Ignore inactive pads",
      "Live, do not wait again for a pad that has never sent a frame", FALSE, kLive));
  return all;
}

Mixer::Mixer(GstAggregator* element, GObjectClass* klass)
    : element_(element),
      properties_(klass, MixerProperties::read),
      reporter_(std::make_shared<Reporter>(GST_ELEMENT(element))),
      link_(GST_ELEMENT(element), reporter_) {}

void Mixer::set_property(std::string_view name, const GValue* value) {
  properties_.set(name, value);
  if (name == "ignore-inactive-pads")
    gst_aggregator_set_ignore_inactive_pads(element_, g_value_get_boolean(value));
  // Another device or path means other memory to offer.
  if (name != "device" && name != "memory-path") return;
  for (const ObjectPtr<GstPad>& pad : sink_pads_of(element_))
    gst_pad_push_event(pad.get(), gst_event_new_reconfigure());
}

void Mixer::get_property(std::string_view name, GValue* value) {
  if (name == "stats") {
    g_value_take_boxed(value,
                       link_.stats(properties_.snapshot()->device.executor.profile).release());
  } else {
    properties_.get(name, value);
  }
}

void Mixer::answer_caps_query(GstPad* sink, GstQuery* query) const {
  clvideo::answer_caps_query(query, CapsPtr(gst_pad_get_pad_template_caps(sink)), link_);
}

void Mixer::start() {
  link_.reset();
  link_.follow_neighbours();
  link_.engine(properties_.snapshot()->device);
}

void Mixer::stop() {
  output_.reset();
  built_for_.reset();
  is_marking_ = false;
  for (const ObjectPtr<GstPad>& pad : sink_pads_of(element_)) {
    CompositorPad::of(pad.get()).frames.reset();
    CompositorPad::of(pad.get()).mark_check = {};
  }
  link_.drain();
  link_.close();
}

void Mixer::drain() {
  for (const ObjectPtr<GstPad>& pad : sink_pads_of(element_))
    CompositorPad::of(pad.get()).frames.forget_pixels();
  link_.drain();
}

CapsPtr Mixer::fixate(CapsPtr candidates) {
  const std::vector<ObjectPtr<GstPad>> pads = sink_pads_of(element_);
  return fixate_in_best_memory(element_->srcpad, link_, properties_.snapshot()->device, false,
                               candidates.get(),
                               [&](CapsPtr chosen) { return fixate_mix(pads, std::move(chosen)); });
}

// The base class negotiates again whenever a pad's caps change.
void Mixer::set_output_caps(GstCaps* caps) {
  if (!output_ || gst_caps_is_equal(output_->caps.get(), caps) == FALSE) output_.emplace(caps);
  link_.follow_neighbours();
  build_programs(*properties_.snapshot());
}

const Stream& Mixer::output() const {
  if (!output_) throw_broken_invariant("a compositor has caps before it has frames");
  return *output_;
}

void Mixer::build_programs(const Settings& settings) {
  MixRequest request{output().picture};
  link_.engine(settings.device)->check_streams(output(), output());
  for (const ObjectPtr<GstPad>& pad : sink_pads_of(element_)) {
    const PadStreamPtr from = CompositorPad::of(pad.get()).frames.latest();
    if (!from) continue;
    link_.engine(settings.device)->check_streams(from->stream, output());
    from->holder.build(link_, settings.device);
    const Tile tile = tile_for(*from, settings);
    if (std::ranges::count(request.tiles, tile) == 0) request.tiles.push_back(tile);
  }
  link_.build(settings.device, possible_plans(request), {}, output());
  built_for_ = settings.device;
}

void Mixer::decide_allocation(GstQuery* query) {
  downstream_ = clvideo::decide_allocation(query, output_ ? &*output_ : nullptr);
}

bool Mixer::propose_allocation(GstQuery* query) {
  // Upstream may want its buffers back, to configure their pool again.
  link_.drain();
  return clvideo::propose_allocation(query, nullptr, {.crop = true},
                                     [&] { return link_.engine(properties_.snapshot()->device); });
}

Tile Mixer::tile_for(PadStream& from, const Settings& settings) const {
  return {.picture = from.stream.picture,
          .scaler = {.filter = settings.as<MixerProperties>().filter,
                     .color_transform = from.transform_to(output().info.colorimetry)}};
}

void Mixer::add_regions(const Input& input, const Tile& tile, bool is_shown,
                        GstBuffer* result) const {
  const Size size = input.from->stream.picture.size;
  Move move = Move::of(tile.framing, size, output().picture.size);
  if (is_marking_) move.mark = Mark{move.output};
  // A later clregions still has to know which frame this is.
  if (!is_shown) return move_stamps(input.buffer.get(), result, move, std::nullopt);
  merge_detections(input.buffer.get(), result, move);
  const MarkCheck& check = CompositorPad::of(input.pad.get()).mark_check;
  if (const std::optional<Doubt> doubt =
          check.doubt_about(input.buffer.get(), size, input.pad.get()))
    mark_unknown(result, *doubt);
}

BufferPtr Mixer::mix() {
  const SettingsPtr settings = properties_.snapshot();
  if (built_for_ != settings->device) build_programs(*settings);
  const GstVideoInfo& info = output().info;
  std::vector<Input> inputs;
  std::vector<Tile> tiles;
  for (ObjectPtr<GstPad>& pad : sink_pads_of(element_)) {
    CompositorPad& own = CompositorPad::of(pad.get());
    GstBuffer* buffer =
        gst_video_aggregator_pad_get_current_buffer(GST_VIDEO_AGGREGATOR_PAD(pad.get()));
    PadStreamPtr from = buffer != nullptr && gst_buffer_get_size(buffer) > 0
                            ? own.frames.stream_of(buffer)
                            : nullptr;
    if (!from) {
      own.frames.forget_pixels();
      continue;
    }
    const SettingsPtr snapshot = own.properties.snapshot();
    Tile tile = tile_for(*from, *settings);
    tile.picture = stored_frame(buffer, from->stream).picture;
    tile.picture.has_spare_chroma_row = false;
    tile.framing = {
        visible_area(buffer, from->stream.info),
        snapshot->as<PadProperties>().placement(from->stream.info, info.par_n, info.par_d)};
    tile.blending = snapshot->as<PadProperties>().blending;
    // As in compositor, a picture that has faded out replaces nothing.
    tile.blending.replaces = tile.blending.replaces && tile.blending.opacity > 0;
    if (tile.framing.placement.empty()) continue;
    tiles.push_back(std::move(tile));
    inputs.push_back({std::move(pad), BufferPtr(gst_buffer_ref(buffer)), std::move(from)});
  }

  const auto woven = std::ranges::find(tiles, Scan::interleaved,
                                       [](const Tile& tile) { return tile.picture.scan; });
  const bool has_fields = GST_VIDEO_INFO_IS_INTERLACED(&info) && woven != tiles.end();
  MixRequest request{
      output_picture(output(), has_fields ? Scan::interleaved : output().picture.scan),
      settings->as<MixerProperties>().background};
  const std::shared_ptr<Engine> engine = link_.engine(settings->device);
  const bool stays = output().memory->is_on_device() || downstream_.reads_on_device;
  FrameTask task{.output = &output(),
                 .output_picture = request.output,
                 .download = engine->host_demand().wants_next_frame() || !stays,
                 .inputs_vary = true};
  std::vector<bool> is_shown;
  for (size_t i = 0; i < tiles.size(); ++i) {
    PadFrames& frames = CompositorPad::of(inputs[i].pad.get()).frames;
    is_shown.push_back(
        tiles[i].blending.opacity > 0 &&
        !left_showing(tiles[i].framing.placement, std::span(tiles).subspan(i + 1), request.output)
             .empty());
    if (!is_shown.back()) {
      frames.let_go_unless(inputs[i].buffer.get());
      continue;
    }
    task.inputs.push_back(
        frames.frame_of(inputs[i].buffer.get(), *inputs[i].from, info, link_, settings->device));
    request.tiles.push_back(tiles[i]);
  }
  task.plan = plans_.get(request, [&] { return plan_mix(request); });
  BufferPtr result = link_.run(settings->device, task);

  if (has_fields) {
    constexpr guint field_flags = GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF;
    GST_BUFFER_FLAGS(result.get()) |=
        GST_BUFFER_FLAGS(inputs[woven - tiles.begin()].buffer.get()) & field_flags;
  }
  if (is_marking_) add_extra_regions(result.get(), {.mark = Mark{request.output.size}});
  for (size_t i = 0; i < tiles.size(); ++i)
    add_regions(inputs[i], tiles[i], is_shown[i], result.get());
  link_.count_frame();
  return result;
}

}  // namespace clvideo

// clscale
#include "base/text.hpp"
#include "compute/launch/tiling.hpp"
#include "elements/clscale/color_balance.hpp"
#include "elements/clscale/crop_guard.hpp"
#include "elements/clscale/scale_caps.hpp"
#include "elements/metas/rotation_tag.hpp"
#include "elements/transform/element_type.hpp"
#include "memory/formats/buffer_layout.hpp"
#include "memory/formats/video_formats.hpp"
#include "plan/warm_up.hpp"

namespace clvideo {
namespace {

// Siting and matrix count only where the format has a use for them.
bool same_samples(const Picture& a, const Picture& b) {
  const Size chroma = a.format.subsampling();
  return a.format == b.format && a.size == b.size && a.color.full_range == b.color.full_range &&
         (a.format.model != ColorModel::yuv || a.color == b.color) &&
         (chroma.width == 1 || a.cosited_x == b.cosited_x) &&
         (chroma.height == 1 || a.cosited_y == b.cosited_y);
}

class Scale final : public Transform {
 public:
  Scale(GstBaseTransform* element, GObjectClass* klass)
      : Transform(element, klass, ScaleProperties::read) {}

  // Before the start a mistake is kept, to fail the start; after it, the last good LUT stays.
  void set_property(std::string_view name, const GValue* value) override {
    if (name != "lut") return Transform::set_property(name, value);
    const LutFile file = LutFile::at(g_value_get_string(value));
    if (file.mistake && is_started()) {
      post_warning(GST_ELEMENT(element()), text(file.mistake->what(), " The previous one stays."));
    } else {
      properties().set(name, value, file);
    }
  }

  void get_property(std::string_view name, GValue* value) override {
    if (name != "picture-rect") return Transform::get_property(name, value);
    const Rect rect = latest_framing().value_or(Framing{}).placement;
    for (const int number : {rect.x.begin, rect.y.begin, rect.x.size(), rect.y.size()}) {
      GValue entry = G_VALUE_INIT;
      g_value_set_int(g_value_init(&entry, G_TYPE_INT), number);
      gst_value_array_append_and_take_value(value, &entry);
    }
  }

  void start() override {
    latest_settings()->as<ScaleProperties>().check_direction();
    // The file may have been written or mended since the property was set.
    if (latest_settings()->as<ScaleProperties>().lut_mistake) {
      g_auto(GValue) path = G_VALUE_INIT;
      get_property("lut", g_value_init(&path, G_TYPE_STRING));
      set_property("lut", &path);
    }
    if (const std::optional<Error> mistake = latest_settings()->as<ScaleProperties>().lut_mistake)
      throw Error(*mistake);
    tag_ = {};
    tagged_direction_ = tag_.method();
    caps_ = {};
    crop_guard_ = {};
    Transform::start();
  }

  CapsPtr transform_caps(GstPadDirection direction, GstCaps* caps) override {
    const SettingsPtr latest = latest_settings();
    gst_base_transform_set_prefer_passthrough(element(), static_cast<gboolean>(!has_work(*latest)));
    return possible_caps(direction, caps, reshaping(*latest));
  }

  void on_sink_event(MiniObjectPtr<GstEvent>& event) override {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (type == GST_EVENT_TAG || type == GST_EVENT_STREAM_START) follow_orientation_tag(event);
    if (type == GST_EVENT_STREAM_START) caps_.begin_stream();
    Transform::on_sink_event(event);
    bool awaits_tags = false;
    if (type == GST_EVENT_CAPS && is_handled(gst_caps_get_features(caps_in(event.get()), 0))) {
      caps_.note_input(caps_in(event.get()));
      awaits_tags =
          latest_settings()->as<ScaleProperties>().direction == GST_VIDEO_ORIENTATION_AUTO;
    } else if (type == GST_EVENT_CAPS) {
      // Memory that is only passed through has no framing.
      remember(std::nullopt);
    }
    held_events().offer(event, awaits_tags);
  }

  void on_source_event(MiniObjectPtr<GstEvent>& event) override {
    Point pointer;
    const std::optional<Framing> framing = latest_framing();
    if (GST_EVENT_TYPE(event.get()) != GST_EVENT_NAVIGATION || !framing ||
        gst_navigation_event_get_coordinates(event.get(), &pointer.x, &pointer.y) == FALSE) {
      return;
    }
    pointer = framing->to_input()(pointer);
    event.reset(gst_event_make_writable(event.release()));
    gst_navigation_event_set_coordinates(event.get(), pointer.x, pointer.y);
  }

 private:
  Reshaping reshaping(const Settings& snapshot) const {
    const auto& settings = snapshot.as<ScaleProperties>();
    const bool follows_tag = settings.direction == GST_VIDEO_ORIENTATION_AUTO;
    return {settings, orientation_of(follows_tag ? tagged_direction_.load() : settings.direction)};
  }

  bool has_work(const Settings& snapshot) const override {
    return reshaping(snapshot).is_any() || snapshot.as<ScaleProperties>().recolors();
  }
  bool passes_any_memory() const override { return true; }
  bool takes_crop_meta() const override { return true; }

  CapsPtr fixate_picture(GstPadDirection direction, GstCaps* caps, CapsPtr candidates,
                         const Settings& snapshot) override {
    const CapsPtr last_output(gst_pad_get_current_caps(element()->srcpad));
    return caps_.fixate(direction, caps, std::move(candidates), reshaping(snapshot),
                        last_output.get());
  }

  CapsPtr interpreted(GstCaps* caps) const override { return caps_.interpreted(caps); }

  void on_new_caps(const Settings& snapshot) override {
    const auto& settings = snapshot.as<ScaleProperties>();
    const StatedPeak peak(input()->caps.get(), input()->info.colorimetry);
    stated_peak_ = peak.nits;
    transform_made_for_.reset();
    follow(settings.color);
    if (color_transform_ && color_transform_->tone.gain && settings.color.source_peak == 0 &&
        !peak.complaint.empty())
      GST_ELEMENT_WARNING(element(), STREAM, FORMAT, ("%s", peak.complaint.c_str()), (nullptr));
    remember(
        framing_for(settings, Rect::of(input()->picture.size), output()->picture, std::nullopt));
  }

  void follow(const ColorSettings& settings) {
    if (transform_made_for_ == settings) return;
    const GstVideoColorimetry& from = input()->info.colorimetry;
    GstVideoColorimetry to = output()->info.colorimetry;
    if (to.transfer == GST_VIDEO_TRANSFER_UNKNOWN &&
        falls_to_sdr(input()->info, output()->info, settings)) {
      to.transfer = GST_VIDEO_TRANSFER_BT709;
      if (to.primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
        to.primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
    }
    color_transform_ = color_transform(from, to, settings, stated_peak_);
    changes_color_ = changes_color(from, to, settings);
    transform_made_for_ = settings;
  }

  SettingsPtr settings_for(GstBuffer* buffer) override {
    if (input() == nullptr) return latest_settings();
    return crop_guard_.vetted(GST_ELEMENT(element()), visible_area(buffer, input()->info).size(),
                              [this] { return latest_settings(); });
  }

  void on_arrival(GstBuffer* /*buffer*/, const Settings& snapshot) override {
    snapshot.as<ScaleProperties>().check_direction();
    if (input() != nullptr && caps_.is_outdated(reshaping(snapshot)))
      gst_base_transform_reconfigure_src(element());
  }

  Framing framing_for(const ScaleProperties& settings, const Rect& visible, const Picture& target,
                      std::optional<Fit> forced_fit) const {
    const Size unrounded = caps_.unrounded(target.size);
    Framing framing{.crop = settings.crop.inside(visible, reshaping(settings).turned(unrounded)),
                    .orientation = reshaping(settings).orientation,
                    .zoom = settings.zoom};
    const auto pixel_aspect = [](const Stream* stream) {
      return FrameGeometry::of(gst_caps_get_structure(stream->caps.get(), 0)).pixel_aspect;
    };
    FrameGeometry geometry{framing.crop.size(), pixel_aspect(input())};
    if (framing.orientation.transposed) geometry = geometry.transposed();
    Fit fit = settings.border_fill == BorderFill::crop ? Fit::cover : Fit::inside;
    if (!settings.add_borders) fit = Fit::stretch;
    const double aspect = geometry.display_aspect().value() / pixel_aspect(output()).value();
    const auto placed_in = [&](Size size) {
      return place_picture(aspect, size, forced_fit.value_or(fit), target.alignment());
    };
    framing.placement = placed_in(unrounded) == Rect::of(unrounded) ? Rect::of(target.size)
                                                                    : placed_in(target.size);
    return framing;
  }

  ScalerSettings scaler_for(const ScaleProperties& settings, bool may_move) {
    follow(settings.color);
    ScalerSettings scaler = settings.scaler;
    scaler.fuses_decoding = fuses_decoding_on(device());
    if (changes_color_ || scaler.scale_in_linear_light) scaler.color_transform = color_transform_;
    if (!may_move) return scaler;
    if (!curve_ || curve_filter_ != scaler.filter) curve_ = sampled_curve(scaler.filter);
    curve_filter_ = scaler.filter;
    scaler.curve = curve_;
    return scaler;
  }

  std::vector<Plan> warm_up_plans(const Settings& snapshot) override {
    const auto& settings = snapshot.as<ScaleProperties>();
    ScaleRequest request{
        input()->picture, output()->picture, {.scaler = scaler_for(settings, true)}};
    if (settings.border_fill == BorderFill::blur) request.scaling.backdrop.emplace();
    const bool may_have_borders = settings.add_borders && settings.border_fill != BorderFill::crop;
    request.scaling.scaler.balance = {};
    std::vector<Plan> plans = possible_plans(request, may_have_borders);
    // Mixing channels takes one more program, so it is not built on the off chance.
    const auto is_controlled = [&](const char* name) {
      return ObjectPtr<GstControlBinding>(
                 gst_object_get_control_binding(GST_OBJECT(element()), name)) != nullptr;
    };
    if (settings.scaler.balance != Balance{} ||
        std::ranges::any_of(std::array{"brightness", "contrast", "saturation", "hue"},
                            is_controlled)) {
      request.scaling.scaler.balance = {.saturation = 0.5, .hue = 0.25};
      std::ranges::move(possible_plans(request, may_have_borders), std::back_inserter(plans));
    }
    return plans;
  }

  bool warms_up_alike(const Settings& a, const Settings& b) const override {
    const auto choices = [](const ScaleProperties& own) {
      ScalerSettings scaler = own.scaler;
      const bool is_balanced = std::exchange(scaler.balance, {}) != Balance{};
      return std::tuple(scaler, is_balanced, own.color, own.add_borders, own.border_fill);
    };
    return choices(a.as<ScaleProperties>()) == choices(b.as<ScaleProperties>());
  }

  // Caps that name a field order have settled it, and otherwise each buffer's flag tells.
  bool swaps_fields(const ScaleProperties& settings, Scan scan, const Framing& framing) const {
    const GstVideoFieldOrder from = GST_VIDEO_INFO_FIELD_ORDER(&input()->info);
    const GstVideoFieldOrder to = GST_VIDEO_INFO_FIELD_ORDER(&output()->info);
    if (scan != Scan::interleaved) return false;
    if (to != GST_VIDEO_FIELD_ORDER_UNKNOWN)
      return from != GST_VIDEO_FIELD_ORDER_UNKNOWN && from != to;
    return reshaping(settings).swaps_fields(framing.crop) &&
           framing.crop.y.size() == framing.placement.y.size();
  }

  void plan_frame(GstBuffer* buffer, const Settings& snapshot, PlannedFrame& frame) override {
    const auto& settings = snapshot.as<ScaleProperties>();
    const Rect visible = visible_area(buffer, input()->info);
    const Picture& unchanged = frame.input.picture;
    Scaling scaling{
        .framing = framing_for(settings, visible, frame.output, std::nullopt),
        .scaler = scaler_for(settings, settings.crop != Margins{} || settings.zoom != Zoom{}),
        .border_color = settings.border_color};
    remember(scaling.framing);
    scaling.swaps_fields = swaps_fields(settings, unchanged.scan, scaling.framing);
    if (!changes_color_ && !settings.recolors() && !scaling.swaps_fields &&
        input()->info.finfo == output()->info.finfo && same_samples(unchanged, frame.output) &&
        scaling.framing == Framing::unchanged(Rect::of(unchanged.size))) {
      return;
    }
    if (scaling.framing.orientation.transposed && unchanged.scan != Scan::progressive) {
      throw Error(Failure::unsupported,
                  "A quarter turn would make columns of interlaced video's fields. "
                  "Put cldeinterlace before clscale.");
    }
    frame.input = stored_frame(buffer, *input());
    frame.input.picture.has_spare_chroma_row = false;
    frame.change = {scaling.framing, scaling.swaps_fields, Rect::of(frame.output.size)};
    if (settings.border_fill == BorderFill::blur) {
      frame.change.backdrop = framing_for(settings, visible, frame.output, Fit::cover).placement;
      scaling.backdrop = {*frame.change.backdrop, settings.border_sigma};
    }
    const ScaleRequest request{frame.input.picture, frame.output, std::move(scaling)};
    frame.plan = plans_.get(request, [&] { return plan_scale(request, filters_); });
  }

  void follow_orientation_tag(MiniObjectPtr<GstEvent>& event) {
    const bool names_one = tag_.on_event(event.get());
    tagged_direction_ = tag_.method();
    if (!names_one ||
        latest_settings()->as<ScaleProperties>().direction != GST_VIDEO_ORIENTATION_AUTO)
      return;
    GstTagList* tags = nullptr;
    gst_event_parse_tag(event.get(), &tags);
    // The turn is made here, and a sink that saw the tag would make it again.
    GstTagList* upright = gst_tag_list_copy(tags);
    gst_tag_list_add(upright, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0",
                     nullptr);
    event.reset(gst_event_new_tag(upright));
  }

  void remember(const std::optional<Framing>& framing) {
    const std::lock_guard lock(framing_mutex_);
    framing_ = framing;
  }

  std::optional<Framing> latest_framing() const {
    const std::lock_guard lock(framing_mutex_);
    return framing_;
  }

  std::atomic<GstVideoOrientationMethod> tagged_direction_ = GST_VIDEO_ORIENTATION_IDENTITY;
  mutable std::mutex framing_mutex_;
  std::optional<Framing> framing_;

  RotationTag tag_;
  ScaleCaps caps_;
  CropGuard crop_guard_;
  double stated_peak_ = 0;
  std::optional<ColorSettings> transform_made_for_;
  bool changes_color_ = false;
  std::shared_ptr<const ColorTransform> color_transform_;
  ScaleFilter curve_filter_;
  CurvePtr curve_;
  BlurFilters filters_;
  PlanCache<ScaleRequest> plans_;
};

}  // namespace

GType scale_type() {
  // Not a "Converter": autovideoconvert would then pick it on machines with no OpenCL.
  static const ElementDescription description{
      .type_name = "GstClScale",
      .long_name = "OpenCL video scaler",
      .classification = "Filter/Video/Scaler/Hardware",
      .description = "Scales, crops, turns and converts video with OpenCL",
      .input = Memories::all_and_others,
      .output = Memories::all_and_others,
      .properties = ScaleProperties::specs,
      .make = make_state<Scale>,
      .add_interfaces = [](GType type) {
        const GInterfaceInfo no_methods{};
        g_type_add_interface_static(type, GST_TYPE_VIDEO_DIRECTION, &no_methods);
        add_color_balance(type);
      }};
  static const GType type = register_element_type(description);
  return type;
}

}  // namespace clvideo

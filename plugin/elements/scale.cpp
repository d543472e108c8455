// clscale
#include "elements/element_type.hpp"
#include "elements/format_fixation.hpp"
#include "elements/light.hpp"
#include "elements/scale_properties.hpp"
#include "elements/size_fixation.hpp"
#include "memory/buffer_layout.hpp"
#include "memory/video_formats.hpp"
#include "plan/foresight.hpp"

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
    tagged_direction_ = GST_VIDEO_ORIENTATION_IDENTITY;
    Transform::start();
  }

  CapsPtr transform_caps(GstPadDirection direction, GstCaps* caps) override {
    const SettingsPtr latest = latest_settings();
    const auto& settings = latest->as<ScaleProperties>();
    const bool reshapes = has_work(settings);
    gst_base_transform_set_prefer_passthrough(element(), static_cast<gboolean>(!reshapes));
    CapsPtr possible = in_every_memory(caps, !reshapes, [](GstStructure* fields) {
      gst_structure_remove_fields(fields, "format", "colorimetry", "chroma-site", "width", "height",
                                  nullptr);
      if (gst_structure_has_field(fields, "pixel-aspect-ratio") != FALSE) {
        gst_structure_set(fields, "pixel-aspect-ratio", GST_TYPE_FRACTION_RANGE, 1, G_MAXINT,
                          G_MAXINT, 1, nullptr);
      }
    });
    if (direction == GST_PAD_SINK || !reshapes) return possible;
    // Upstream's first choice is the size that needs no scaling.
    CapsPtr unscaled = in_every_memory(caps, false, [&](GstStructure* fields) {
      Size size;
      if (gst_structure_get(fields, "width", G_TYPE_INT, &size.width, "height", G_TYPE_INT,
                            &size.height, nullptr) == FALSE) {
        gst_structure_remove_fields(fields, "width", "height", nullptr);
        return;
      }
      size = source_size(settings, size);
      gst_structure_set(fields, "width", G_TYPE_INT, size.width, "height", G_TYPE_INT, size.height,
                        nullptr);
    });
    return CapsPtr(gst_caps_merge(unscaled.release(), possible.release()));
  }

  void on_sink_event(MiniObjectPtr<GstEvent>& event) override {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_TAG) follow_orientation_tag(event);
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_STREAM_START && tag_is_of_stream_) {
      tagged_direction_ = GST_VIDEO_ORIENTATION_IDENTITY;
    }
    // Memory that is only passed through has no framing.
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_CAPS &&
        !is_handled(gst_caps_get_features(caps_in(event.get()), 0)))
      remember(std::nullopt);
    Transform::on_sink_event(event);
  }

  void on_source_event(MiniObjectPtr<GstEvent>& event) override {
    Point pointer;
    const std::optional<Framing> framing = latest_framing();
    if (GST_EVENT_TYPE(event.get()) != GST_EVENT_NAVIGATION || !framing ||
        gst_navigation_event_get_coordinates(event.get(), &pointer.x, &pointer.y) == FALSE) {
      return;
    }
    pointer = framing->to_input(pointer);
    event.reset(gst_event_make_writable(event.release()));
    gst_navigation_event_set_coordinates(event.get(), pointer.x, pointer.y);
  }

 private:
  // The part of the properties that decides the caps.
  struct Reshaping {
    Size cropped_away;
    bool transposed = false;
  };

  Orientation orientation(const ScaleProperties& settings) const {
    return orientation_of(settings.direction == GST_VIDEO_ORIENTATION_AUTO
                              ? tagged_direction_.load()
                              : settings.direction);
  }

  Size source_size(const ScaleProperties& settings, Size output) const {
    if (orientation(settings).transposed) std::swap(output.width, output.height);
    const Size margins = settings.crop.total();
    return {std::min(output.width, kMaxSide) + margins.width,
            std::min(output.height, kMaxSide) + margins.height};
  }

  bool has_work(const Settings& snapshot) const override {
    const auto& settings = snapshot.as<ScaleProperties>();
    return settings.crop != Margins{} || orientation(settings) != Orientation{};
  }

  bool passes_any_memory() const override { return true; }
  bool takes_crop_meta() const override { return true; }

  CapsPtr fixate_picture(GstPadDirection direction, GstCaps* caps, CapsPtr candidates,
                         const Settings& snapshot) override {
    const auto& settings = snapshot.as<ScaleProperties>();
    const bool transposed = orientation(settings).transposed;
    const GstVideoInfo info = video_info_of(caps);
    PictureShape shape = PictureShape::of(gst_caps_get_structure(caps, 0));
    if (direction == GST_PAD_SINK) shape.size = settings.crop.inside(Rect::of(shape.size)).size();
    const Size upstream = source_size(settings, shape.size);
    if (transposed) shape = shape.transposed();
    if (direction == GST_PAD_SRC) shape.size = upstream;

    CapsPtr fixed = with_closest_format(info, candidates.get());
    GstStructure* fields = gst_caps_get_structure(fixed.get(), 0);
    const bool size_is_given =
        gst_structure_has_field_typed(fields, "width", G_TYPE_INT) != FALSE &&
        gst_structure_has_field_typed(fields, "height", G_TYPE_INT) != FALSE;
    fixate_size(shape, fields, direction == GST_PAD_SINK);
    if (direction == GST_PAD_SRC) return CapsPtr(gst_caps_fixate(fixed.release()));

    negotiated_for_ = {settings.crop.total(), transposed};
    size_is_given_ = size_is_given;
    const CapsPtr in_any_memory(gst_caps_copy(fixed.get()));
    gst_caps_set_features(in_any_memory.get(), 0,
                          gst_caps_features_copy(gst_caps_get_features(caps, 0)));
    if (gst_caps_is_subset(caps, in_any_memory.get()) != FALSE) {
      CapsPtr unchanged(gst_caps_copy(caps));
      gst_caps_set_features(unchanged.get(), 0,
                            gst_caps_features_copy(gst_caps_get_features(fixed.get(), 0)));
      return unchanged;
    }
    fixate_colors(info, fields);
    return CapsPtr(gst_caps_fixate(fixed.release()));
  }

  void on_new_caps(const Settings& snapshot) override {
    relights_ = changes_light(input()->info.colorimetry, output()->info.colorimetry);
    light_ = light_path(input()->info.colorimetry, output()->info.colorimetry);
    remember(framing_for(snapshot.as<ScaleProperties>(), Rect::of(input()->picture.size),
                         output()->picture, std::nullopt));
  }

  // A zoom into a size that downstream has fixed keeps its caps, or every frame would renegotiate.
  void on_arrival(GstBuffer* /*buffer*/, const Settings& snapshot) override {
    if (input() == nullptr) return;
    const auto& settings = snapshot.as<ScaleProperties>();
    if (orientation(settings).transposed != negotiated_for_.transposed ||
        (settings.crop.total() != negotiated_for_.cropped_away && !size_is_given_)) {
      gst_base_transform_reconfigure_src(element());
    }
  }

  Framing framing_for(const ScaleProperties& settings, const Rect& visible, const Picture& target,
                      std::optional<Fit> forced_fit) const {
    Framing framing{.crop = settings.crop.inside(visible), .orientation = orientation(settings)};
    const auto pixel_aspect = [](const Stream* stream) {
      return PictureShape::of(gst_caps_get_structure(stream->caps.get(), 0)).pixel_aspect;
    };
    PictureShape shape{framing.crop.size(), pixel_aspect(input())};
    if (framing.orientation.transposed) shape = shape.transposed();
    Fit fit = settings.border_fill == BorderFill::crop ? Fit::cover : Fit::inside;
    if (!settings.add_borders) fit = Fit::stretch;
    framing.placement =
        place_picture(shape.display_aspect().value() / pixel_aspect(output()).value(), target.size,
                      forced_fit.value_or(fit), target.alignment());
    return framing;
  }

  ScalerSettings scaler_for(const ScaleProperties& settings, bool may_move) {
    ScalerSettings scaler = settings.scaler;
    if (relights_ || scaler.scale_in_linear_light) scaler.light = light_;
    if (!may_move) return scaler;
    if (!shape_ || shape_filter_ != scaler.filter) shape_ = sampled_shape(scaler.filter);
    shape_filter_ = scaler.filter;
    scaler.shape = shape_;
    return scaler;
  }

  std::vector<Plan> foresee(const Settings& snapshot) override {
    const auto& settings = snapshot.as<ScaleProperties>();
    ScaleRequest request{input()->picture, output()->picture, {}, scaler_for(settings, true)};
    if (settings.border_fill == BorderFill::blur) request.backdrop.emplace();
    return possible_plans(request,
                          settings.add_borders && settings.border_fill != BorderFill::crop);
  }

  bool foresee_alike(const Settings& a, const Settings& b) const override {
    const auto choices = [](const ScaleProperties& own) {
      return std::tie(own.scaler, own.add_borders, own.border_fill);
    };
    return choices(a.as<ScaleProperties>()) == choices(b.as<ScaleProperties>());
  }

  void plan_frame(GstBuffer* buffer, const Settings& snapshot, PlannedFrame& frame) override {
    const auto& settings = snapshot.as<ScaleProperties>();
    const Rect visible = visible_area(buffer, input()->info);
    ScaleRequest request{.input = frame.input,
                         .output = frame.output,
                         .framing = framing_for(settings, visible, frame.output, std::nullopt),
                         .scaler = scaler_for(settings, settings.crop != Margins{}),
                         .border_color = settings.border_color};
    remember(request.framing);
    if (!relights_ && input()->info.finfo == output()->info.finfo &&
        same_samples(request.input, request.output) &&
        request.framing == Framing::unchanged(Rect::of(request.input.size))) {
      return;
    }
    if (request.framing.orientation.transposed && request.input.scan != Scan::progressive) {
      throw Error(Failure::unsupported,
                  "A quarter turn would make columns of interlaced video's fields. "
                  "Put deinterlace before clscale.");
    }
    request.input.size = stored_size(buffer, input()->info);
    request.input.has_spare_chroma_row = false;
    if (settings.border_fill == BorderFill::blur) {
      request.backdrop = {framing_for(settings, visible, request.output, Fit::cover).placement,
                          settings.border_sigma};
    }
    frame = {{.plan = plans_.get(request, [&] { return plan_scale(request, filters_); }),
              .input = request.input,
              .output = request.output},
             request.framing,
             Rect::of(request.output.size)};
  }

  void follow_orientation_tag(MiniObjectPtr<GstEvent>& event) {
    GstTagList* tags = nullptr;
    gst_event_parse_tag(event.get(), &tags);
    GstVideoOrientationMethod tagged = GST_VIDEO_ORIENTATION_IDENTITY;
    if (gst_video_orientation_from_tag(tags, &tagged) == FALSE) return;
    tagged_direction_ = tagged;
    tag_is_of_stream_ = gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_STREAM;
    if (latest_settings()->as<ScaleProperties>().direction != GST_VIDEO_ORIENTATION_AUTO) return;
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

  bool tag_is_of_stream_ = false;
  Reshaping negotiated_for_;
  bool size_is_given_ = false;
  bool relights_ = false;
  std::shared_ptr<const LightPath> light_;
  ScaleFilter shape_filter_;
  CurvePtr shape_;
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
      .implements = gst_video_direction_get_type};
  static const GType type = register_element_type(description);
  return type;
}

}  // namespace clvideo

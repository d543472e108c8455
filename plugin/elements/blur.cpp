// clblur
#include "elements/element_type.hpp"
#include "elements/metas.hpp"
#include "plan/blur_plan.hpp"
#include "plan/regions/box_memory.hpp"
#include "plan/text.hpp"
#include "plan/regions/zones.hpp"
#include "memory/buffer_planes.hpp"

namespace clvideo {
namespace {

std::vector<GParamSpec*> blur_properties() {
  const GType methods =
      register_enum("GstClvideoBlurMethod",
                    {{"gaussian", "Gaussian blur"},
                     {"box", "Box blur, of the Gaussian's variance"},
                     {"pixelate", "Cells 2*sigma wide"},
                     {"fill", "One colour; the only method that cannot be partly undone"}});
  const GType shapes =
      register_enum("GstClvideoRegionShape",
                    {{"rectangle", "The whole box"}, {"ellipse", "The ellipse inside the box"}});
  const BlurSettings defaults;
  return {
      g_param_spec_double("sigma", "Sigma",
                          "The Gaussian's standard deviation in luma pixels; below 0 it sharpens",
                          -20, kMaxSigma, defaults.sigma, kControllable),
      premultiply_property(),
      g_param_spec_enum("method", "Method", "How to cover", methods, 0, kLive),
      g_param_spec_uint("color", "Colour", "The colour of method=fill, as ARGB", 0, G_MAXUINT32,
                        defaults.color, kControllable),
      g_param_spec_string(
          "regions", "Regions",
          "Fixed zones to cover, as x,y,w,h;x,y,w,h in pixels or with %. With regions and roi "
          "both empty, the whole frame is covered",
          "", kLive),
      g_param_spec_string(
          "roi", "ROI types",
          "Types of region-of-interest meta to cover, comma-separated, or * for all", "", kLive),
      g_param_spec_uint("roi-hold", "ROI hold",
                        "Frames for which a box stays covered after its detector loses it", 0,
                        G_MAXINT, 0, kLive),
      g_param_spec_double(
          "region-strength", "Region strength",
          "A region's sigma is at least this fraction of its shorter side (not with invert)", 0, 1,
          defaults.region_strength, kControllable),
      g_param_spec_enum("shape", "Shape", "The shape of each region", shapes, 0, kLive),
      g_param_spec_double("margin", "Margin",
                          "Grows each side of a box by this fraction of its size", 0, 10, 0,
                          kControllable),
      g_param_spec_double("feather", "Feather",
                          "The width of a soft edge outside each region, in pixels", 0, 4096, 0,
                          kControllable),
      g_param_spec_boolean("invert", "Invert", "Cover everything but the regions", FALSE,
                           kControllable),
  };
}

class Blur final : public Transform {
 public:
  using Transform::Transform;

  void set_property(std::string_view name, const GValue* value) override {
    if (name != "regions" || accept_zones(g_value_get_string(value)))
      Transform::set_property(name, value);
  }

  void start() override {
    if (const std::lock_guard lock(zones_mutex_); zones_error_) throw Error(*zones_error_);
    held_boxes_.clear();
    warned_of_too_many_ = false;
    Transform::start();
  }

 private:
  struct Settings {
    BlurSettings blur;
    std::vector<std::string> roi_types;
    unsigned roi_hold = 0;
  };

  Settings settings() const {
    const auto read = properties().read();
    Settings settings{.blur = {.method = read.choice<BlurMethod>("method"),
                               .sigma = read.number("sigma"),
                               .premultiply = read.flag("premultiply"),
                               .color = read.natural("color"),
                               .region_strength = read.number("region-strength"),
                               .shape = read.choice<RegionShape>("shape"),
                               .margin = read.number("margin"),
                               .feather = read.number("feather"),
                               .invert = read.flag("invert")},
                      .roi_hold = read.natural("roi-hold")};
    // The separator of `regions` is an easy slip, which must not leave everything in the clear.
    std::string types = read.string("roi");
    std::ranges::replace(types, ';', ',');
    for (const std::string_view type : split(types, ',')) {
      if (!type.empty()) settings.roi_types.emplace_back(type);
    }
    return settings;
  }

  // Before the start a mistake is kept, to fail the start; after it, the last good zones stay.
  bool accept_zones(const char* typed) {
    try {
      std::vector<Zone> zones = parse_zones(typed != nullptr ? typed : "");
      const std::lock_guard lock(zones_mutex_);
      zones_ = std::move(zones);
      zones_error_.reset();
    } catch (const Error& error) {
      if (is_started()) {
        GST_ELEMENT_WARNING(
            element(), RESOURCE, SETTINGS,
            ("%s The previous regions stay.", StringPtr(g_utf8_make_valid(error.what(), -1)).get()),
            (nullptr));
        return false;
      }
      const std::lock_guard lock(zones_mutex_);
      zones_error_ = error;
    }
    return true;
  }

  bool has_work() override {
    const Settings now = settings();
    const std::lock_guard lock(zones_mutex_);
    return !now.blur.changes_nothing_at(now.blur.sigma) || !now.roi_types.empty() ||
           !zones_.empty();
  }

  static std::vector<Detection> detections_in(GstBuffer* buffer, const Settings& now) {
    std::vector<Detection> detections;
    gpointer position = nullptr;
    while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
               buffer, &position, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
      const auto& roi = *reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
      const char* type = roi.roi_type != 0 ? g_quark_to_string(roi.roi_type) : "";
      // In any letter case: "Face" for "face" must not leave a face in the clear.
      const auto selects = [&](const std::string& wanted) {
        return wanted == "*" || g_ascii_strcasecmp(wanted.c_str(), type) == 0;
      };
      if (std::ranges::none_of(now.roi_types, selects)) continue;
      detections.push_back({box_of(roi), roi.roi_type});
    }
    return detections;
  }

  // Text that travels beside the frame would be drawn, sharp, on top of the cover.
  bool takes_overlay_meta() const override { return false; }

  void on_new_caps() override { held_boxes_.resize_frame(input()->picture.size); }

  // A frame that QoS then drops may be the only one with a box on it.
  void on_arrival(GstBuffer* buffer) override {
    detected_.reset();
    const Settings now = settings();
    detected_ = held_boxes_.advance(detections_in(buffer, now), now.roi_hold);
  }

  Frames plan_frame(GstBuffer* buffer, Frames frames) override {
    const Settings now = settings();
    BlurRequest request{.picture = frames.work.input, .settings = now.blur};
    std::vector<Box> boxes = std::move(detected_).value();
    const Rect visible = visible_area(buffer, input()->info);
    {
      const std::lock_guard lock(zones_mutex_);
      if (zones_error_) throw Error(*zones_error_);
      for (const Zone& zone : zones_)
        boxes.push_back(zone.in(visible.size()).moved(visible.x.begin, visible.y.begin));
    }
    for (Box& box : boxes)
      box = box.moved(-frames.work.input_origin.width, -frames.work.input_origin.height);
    if (boxes.size() > kMaxRegions && !std::exchange(warned_of_too_many_, true)) {
      GST_ELEMENT_WARNING(
          element(), STREAM, FAILED,
          ("A frame has more than %zu regions, so all of it is covered.", kMaxRegions), (nullptr));
    }
    if (!boxes.empty() || !now.roi_types.empty()) request.boxes = std::move(boxes);
    frames.work.plan = plans_.get(request, [&] { return plan_blur(request, filters_); });
    return frames;
  }

  std::mutex zones_mutex_;
  std::vector<Zone> zones_;
  std::optional<Error> zones_error_;

  BoxMemory held_boxes_;
  std::optional<std::vector<Box>> detected_;
  bool warned_of_too_many_ = false;
  BlurFilters filters_;
  PlanCache<BlurRequest> plans_;
};

}  // namespace

GType blur_type() {
  static const ElementDescription description{
      .type_name = "GstClBlur",
      .long_name = "OpenCL video blur",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Blurs, pixelates or fills frames, zones and detected boxes with OpenCL",
      .properties = blur_properties,
      .make = make_state<Blur>};
  static const GType type = register_element_type(description);
  return type;
}

}  // namespace clvideo

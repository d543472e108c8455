// clblur
#include "elements/blur_properties.hpp"
#include "elements/element_type.hpp"
#include "elements/metas.hpp"
#include "memory/buffer_layout.hpp"
#include "plan/foresight.hpp"
#include "plan/regions/box_memory.hpp"

namespace clvideo {
namespace {

std::vector<Detection> detections_in(GstBuffer* buffer) {
  std::vector<Detection> detections;
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &position, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    const auto& roi = *reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
    detections.push_back({box_of(roi), roi.roi_type});
  }
  return detections;
}

class Blur final : public Transform {
 public:
  Blur(GstBaseTransform* element, GObjectClass* klass)
      : Transform(element, klass, BlurProperties::read) {}

  void set_property(std::string_view name, const GValue* value) override {
    if (name != "regions" || accepts_zones(g_value_get_string(value)))
      Transform::set_property(name, value);
  }

  void start() override {
    latest_settings()->as<BlurProperties>().check_zones();
    held_boxes_.clear();
    warned_of_too_many_ = false;
    Transform::start();
  }

  void on_sink_event(MiniObjectPtr<GstEvent>& event) override {
    Transform::on_sink_event(event);
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_FLUSH_STOP) held_boxes_.clear();
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_CAPS)
      held_boxes_.resize_frame(size_in(caps_in(event.get())));
  }

 private:
  // Before the start a mistake is kept, to fail the start; after it, the last good zones stay.
  bool accepts_zones(const char* typed) const {
    try {
      if (is_started() && typed != nullptr) parse_zones(typed);
      return true;
    } catch (const Error& error) {
      GST_ELEMENT_WARNING(
          element(), RESOURCE, SETTINGS,
          ("%s The previous regions stay.", StringPtr(g_utf8_make_valid(error.what(), -1)).get()),
          (nullptr));
      return false;
    }
  }

  bool has_work(const Settings& settings) const override {
    const auto& own = settings.as<BlurProperties>();
    return own.has_regions() || !own.blur.changes_nothing_at(own.blur.sigma);
  }

  // Text that travels beside the frame would be drawn, sharp, on top of the cover.
  bool takes_overlay_meta() const override { return false; }

  // A frame that QoS then drops may be the only one with a box on it.
  void on_arrival(GstBuffer* buffer, const Settings& settings) override {
    held_boxes_.advance(detections_in(buffer), settings.as<BlurProperties>().roi_hold);
  }

  Selection select(GstBuffer* buffer, const BlurProperties& settings, Position origin) {
    Selection selection = held_boxes_.select([&](GQuark type) { return settings.selects(type); });
    const Rect visible = visible_area(buffer, input()->info);
    for (const Zone& zone : settings.zones)
      selection.add(zone.in(visible.size()).moved(visible.x.begin, visible.y.begin));
    for (Box& box : selection.boxes) box = box.moved(-origin.x, -origin.y);
    if (selection.overflow && !std::exchange(warned_of_too_many_, true)) {
      GST_ELEMENT_WARNING(
          element(), STREAM, FAILED,
          ("A frame has more than %zu regions, so all of it is covered.", kMaxRegions), (nullptr));
    }
    return selection;
  }

  std::vector<Plan> foresee(const Settings& settings) override {
    const auto& own = settings.as<BlurProperties>();
    BlurRequest request{input()->picture, output()->picture, own.blur, {}, is_on_discrete_gpu()};
    if (own.has_regions()) request.selection.emplace();
    return possible_plans(request);
  }

  bool foresee_alike(const Settings& a, const Settings& b) const override {
    const auto choices = [](const BlurProperties& own) {
      return std::tuple(own.blur.method, own.blur.premultiply, own.has_regions());
    };
    return choices(a.as<BlurProperties>()) == choices(b.as<BlurProperties>());
  }

  void plan_frame(GstBuffer* buffer, const Settings& settings, PlannedFrame& frame) override {
    const auto& own = settings.as<BlurProperties>();
    own.check_zones();
    BlurRequest request{frame.input, frame.output, own.blur, {}, is_on_discrete_gpu()};
    if (own.has_regions()) request.selection = select(buffer, own, frame.origin);
    frame.plan = plans_.get(request, [&] { return plan_blur(request, filters_); });
  }

  BoxMemory held_boxes_;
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
      .properties = BlurProperties::specs,
      .make = make_state<Blur>};
  static const GType type = register_element_type(description);
  return type;
}

}  // namespace clvideo

// clblur
#include "base/text.hpp"
#include "elements/clblur/blur_properties.hpp"
#include "elements/clblur/selector.hpp"
#include "elements/clblur/technical_tags.hpp"
#include "elements/overlays/painter.hpp"
#include "elements/transform/element_type.hpp"
#include "memory/formats/buffer_layout.hpp"
#include "plan/warm_up.hpp"

namespace clvideo {
namespace {

class Blur final : public Transform {
 public:
  Blur(GstBaseTransform* element, GObjectClass* klass)
      : Transform(element, klass, BlurProperties::read) {}

  void set_property(std::string_view name, const GValue* value) override {
    if (name != "regions" || accepts_zones(g_value_get_string(value)))
      Transform::set_property(name, value);
  }

  void get_property(std::string_view name, GValue* value) override {
    Transform::get_property(name, value);
    if (name != "stats") return;
    gst_structure_set(static_cast<GstStructure*>(g_value_get_boxed(value)), "boxes-seen",
                      G_TYPE_UINT64, counts_.boxes_seen.load(), "boxes-covered", G_TYPE_UINT64,
                      counts_.boxes_covered.load(), "frames-covered-whole", G_TYPE_UINT64,
                      counts_.frames_covered_whole.load(), nullptr);
  }

  void start() override {
    latest_settings()->as<BlurProperties>().check_zones();
    counts_.boxes_seen = counts_.boxes_covered = counts_.frames_covered_whole = 0;
    selector_ = std::make_unique<Selector>(GST_ELEMENT(element()), element()->sinkpad, counts_);
    Transform::start();
  }

  void stop() override {
    overlays_.reset();
    Transform::stop();
  }

  void on_sink_event(MiniObjectPtr<GstEvent>& event) override {
    Transform::on_sink_event(event);
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_FLUSH_STOP && overlays_)
      overlays_->painter.forget();
    if (!is_flagged(event.get(), GST_EVENT_TYPE_SERIALIZED)) return;
    const SettingsPtr settings = latest_settings();
    const auto& own = settings->as<BlurProperties>();
    selector_->on_event(event.get(), own);
    if (!own.has_regions() || own.keeps_tags) return;
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_TAG) {
      event = with_only_technical_tags(event.get());
    } else if (GST_EVENT_TYPE(event.get()) == GST_EVENT_TOC) {
      // Chapters have tags of their own.
      event.reset();
    }
  }

 private:
  // Before the start a mistake is kept, to fail the start; after it, the last good zones stay.
  bool accepts_zones(const char* typed) const {
    try {
      if (is_started() && typed != nullptr) parse_zones(typed);
      return true;
    } catch (const Error& error) {
      post_warning(GST_ELEMENT(element()), text(error.what(), " The previous regions stay."));
      return false;
    }
  }

  bool has_work(const Settings& settings) const override {
    const auto& own = settings.as<BlurProperties>();
    return own.has_regions() || !own.blur.changes_nothing_at(own.blur.sigma);
  }

  bool may_forward(const Settings& settings) const override {
    return settings.as<BlurProperties>().has_regions() || !has_work(settings);
  }

  // Text that travels beside the frame would be drawn, sharp, on top of the cover.
  OverlayUse overlay_use() const override { return OverlayUse::refused; }

  void on_new_caps(const Settings& /*settings*/) override { overlays_.emplace(*input()); }

  // Overlays that nobody invited are rare, so their programs are not built on the off chance.
  void build_more(const Settings& settings) override {
    if (overlays_ && settings.as<BlurProperties>().has_regions() &&
        has_overlays(gst_caps_get_features(input()->caps.get(), 0)))
      overlays_->painter.build(link(), settings.device);
  }

  void draw_overlays(const Settings& settings, PlannedFrame& frame) {
    if (!overlays_) return;
    auto& [painter, stream, drawn] = *overlays_;
    const Picture picture = output_picture(stream, frame.output.scan);
    std::optional<FrameTask> task = painter.task_for(link(), settings.device, frame.input, picture);
    drawn.reset();
    if (!task) return;
    task->output = &stream;
    drawn = link().run(settings.device, *task);
    frame.sources = {{drawn.get(), &stream, picture}};
    frame.change.draws_overlays = true;
  }

  void on_arrival(GstBuffer* buffer, const Settings& settings) override {
    selector_->on_arrival(buffer, settings.as<BlurProperties>());
  }

  std::vector<Plan> warm_up_plans(const Settings& settings) override {
    const auto& own = settings.as<BlurProperties>();
    BlurRequest request{
        input()->picture, output()->picture, {own.blur, {}, !device().shares_host_memory()}};
    if (own.has_regions()) request.blurring.selection.emplace();
    // Its program is slow to build, so it is not built on the off chance.
    const ObjectPtr<GstControlBinding> control(
        gst_object_get_control_binding(GST_OBJECT(element()), "invert"));
    request.blurring.settings.invert = own.blur.invert || control;
    return possible_plans(request);
  }

  bool warms_up_alike(const Settings& a, const Settings& b) const override {
    const auto choices = [](const BlurProperties& own) {
      return std::tuple(own.blur.method, own.blur.premultiply, own.blur.invert, own.has_regions());
    };
    return choices(a.as<BlurProperties>()) == choices(b.as<BlurProperties>());
  }

  void plan_frame(GstBuffer* buffer, const Settings& settings, PlannedFrame& frame) override {
    const auto& own = settings.as<BlurProperties>();
    own.check_zones();
    if (own.has_regions()) draw_overlays(settings, frame);
    BlurRequest request{(frame.sources.empty() ? frame.input : frame.sources.front()).picture,
                        frame.output,
                        {own.blur, {}, !device().shares_host_memory()}};
    if (own.has_regions())
      request.blurring.selection = selector_->select(own, visible_area(buffer, input()->info),
                                                     frame.input.origin, frame.output);
    frame.plan = plans_.get(request, [&] { return plan_blur(request, filters_, masks_); });
  }

  // They are drawn into a frame on the device, which is then covered.
  struct Overlays {
    explicit Overlays(const Stream& input) : painter(input), stream(input.caps.get()) {
      stream.memory = &opencl_memory();
    }

    OverlayPainter painter;
    Stream stream;
    BufferPtr drawn;
  };

  std::optional<Overlays> overlays_;
  RegionCounts counts_;
  std::unique_ptr<Selector> selector_;
  BlurFilters filters_;
  MaskCache masks_;
  PlanCache<BlurRequest> plans_;
};

}  // namespace

GType blur_type() {
  static const ElementDescription description{
      .type_name = "GstClBlur",
      .long_name = "OpenCL video blur",
      .classification = "Filter/Effect/Video/Hardware",
      .description =
          "Blurs, pixelates or fills frames, zones, detected boxes and masks with OpenCL",
      .properties = BlurProperties::specs,
      .make = make_state<Blur>};
  static const GType type = register_element_type(description);
  return type;
}

}  // namespace clvideo

// cloverlaycompositor
#include "elements/overlays/painter.hpp"
#include "elements/transform/element_type.hpp"

namespace clvideo {
namespace {

CapsPtr with_overlay_feature(const GstCaps* caps, bool has_it) {
  CapsPtr changed(gst_caps_copy(caps));
  for (guint i = 0; i < gst_caps_get_size(changed.get()); ++i) {
    GstCapsFeatures* features = gst_caps_get_features(changed.get(), i);
    if (gst_caps_features_is_any(features) != FALSE) continue;
    (has_it ? gst_caps_features_add : gst_caps_features_remove)(
        features, GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION);
  }
  return changed;
}

class OverlayCompositor final : public Transform {
 public:
  using Transform::Transform;

  CapsPtr transform_caps(GstPadDirection direction, GstCaps* caps) override {
    CapsPtr plain = with_overlay_feature(Transform::transform_caps(direction, caps).get(), false);
    if (direction == GST_PAD_SINK) return plain;
    CapsPtr inviting = with_overlay_feature(plain.get(), true);
    return CapsPtr(gst_caps_merge(inviting.release(), plain.release()));
  }

  OverlayUse overlay_use() const override { return OverlayUse::drawn; }

  void on_sink_event(MiniObjectPtr<GstEvent>& event) override {
    Transform::on_sink_event(event);
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_FLUSH_STOP && painter_) painter_->forget();
  }

  void stop() override {
    painter_.reset();
    Transform::stop();
  }

 private:
  bool has_work(const Settings& /*settings*/) const override { return true; }
  bool forwards_external_frames() const override { return true; }
  void on_new_caps(const Settings& /*settings*/) override { painter_.emplace(*input()); }
  void build_more(const Settings& settings) override {
    if (painter_) painter_->build(link(), settings.device);
  }

  void plan_frame(GstBuffer* /*buffer*/, const Settings& settings, PlannedFrame& frame) override {
    if (!painter_) return;
    if (auto task = painter_->task_for(link(), settings.device, frame.input, frame.output)) {
      frame.plan = task->plan;
      frame.sources = std::move(task->inputs);
      frame.change.draws_overlays = true;
    }
  }

  std::optional<OverlayPainter> painter_;
};

}  // namespace

GType overlay_compositor_type() {
  static const ElementDescription description{
      .type_name = "GstClOverlayCompositor",
      .long_name = "OpenCL overlay compositor",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Draws subtitles and other overlays with OpenCL",
      .make = make_state<OverlayCompositor>};
  static const GType type = register_element_type(description);
  return type;
}

}  // namespace clvideo

// cldeinterlace
#include "base/text.hpp"
#include "elements/cldeinterlace/deinterlace_caps.hpp"
#include "elements/cldeinterlace/field_metas.hpp"
#include "elements/metas/metas.hpp"
#include "elements/transform/element_type.hpp"
#include "plan/copy_plan.hpp"
#include "plan/deinterlace/deinterlace_plan.hpp"

namespace clvideo {
namespace {

class Deinterlacer final : public Transform {
 public:
  Deinterlacer(GstBaseTransform* element, GObjectClass* klass)
      : Transform(element, klass, DeinterlaceProperties::read) {}

  void set_property(std::string_view name, const GValue* value) override {
    Transform::set_property(name, value);
    if (name == "mode" || name == "fields") gst_base_transform_reconfigure_src(element());
  }

  void stop() override {
    forget();
    holder_.reset();
    Transform::stop();
  }

  CapsPtr transform_caps(GstPadDirection direction, GstCaps* caps) override {
    return caps_across(direction, caps, latest_settings()->as<DeinterlaceProperties>());
  }

  std::optional<Error> advice_on(const GstCaps* caps) const override {
    const SettingsPtr settings = latest_settings();
    const auto& own = settings->as<DeinterlaceProperties>();
    if (!is_handled(gst_caps_get_features(caps, 0)) || needs_no_deinterlacing(caps, own))
      return Transform::advice_on(caps);
    return Error(Failure::unsupported,
                 text("What follows does not take these frames in their own format and size, at ",
                      own.fields == KeptFields::all ? "twice their rate. Set fields=top, or put"
                                                    : "their own rate. Set fields=all, or put",
                      " clscale or videorate after this element."));
  }

  void on_sink_event(MiniObjectPtr<GstEvent>& event) override {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (type == GST_EVENT_FLUSH_STOP) forget();
    if (type == GST_EVENT_SEGMENT || HeldEvents::ends_holding(event.get()) ||
        (type == GST_EVENT_CAPS && holder_ &&
         gst_caps_is_equal(caps_in(event.get()), holder_->stream().caps.get()) == FALSE)) {
      give_up_frames();
    }
    Transform::on_sink_event(event);
  }

  void drain() override {
    give_up_frames();
    Transform::drain();
  }

  BufferPtr next_output() override { return next_frame(false); }

 private:
  bool opens_device_at_start() const override { return false; }
  bool leaves_alone(const GstCaps* input, const Settings& settings) const override {
    return needs_no_deinterlacing(input, settings.as<DeinterlaceProperties>());
  }
  bool has_work(const Settings& /*settings*/) const override { return input() != nullptr; }
  int frames_held() const override { return 1; }
  void on_new_caps(const Settings& /*settings*/) override { holder_.emplace(input()->caps.get()); }

  // Any method's program does for all.
  void build_more(const Settings& settings) override {
    if (holder_) holder_->build(link(), settings.device);
    const DeinterlaceRequest request{{input()->picture}, output()->picture};
    link().build(settings.device, std::array{plan_deinterlace(request)}, {}, *output());
  }

  // The frames that are held go out under the caps and the settings that they came with.
  SettingsPtr settings_for(GstBuffer* buffer) override {
    SettingsPtr settings = latest_settings();
    const auto choices = [](const Settings& of) {
      return std::tuple(of.as<DeinterlaceProperties>().mode, of.as<DeinterlaceProperties>().fields);
    };
    if (is_empty_gap(buffer) || GST_BUFFER_IS_DISCONT(buffer) ||
        (settings_ && choices(*settings_) != choices(*settings))) {
      give_up_frames();
    }
    return settings;
  }

  BufferPtr filter(BufferPtr buffer, const SettingsPtr& settings) override {
    settings_ = settings;
    is_discont_ = is_discont_ || GST_BUFFER_IS_DISCONT(buffer.get());
    const PlannedFrame arrived = unchanged_frame(buffer.get());
    // This refuses what cannot be filtered.
    downloads(*settings);
    if (!holder_) return nullptr;
    HeldFrame held = holder_->hold(link(), settings->device, arrived.input);
    if (held.buffer != buffer)
      carry_over(arrived.input, held.buffer.get(), *held.stream, arrived.change);
    if (!fields_.push(std::move(held), settings->as<DeinterlaceProperties>(),
                      element()->segment.rate < 0)) {
      if (!unshown_captions_) unshown_captions_.reset(gst_buffer_new());
      copy_captions(buffer.get(), unshown_captions_.get());
    }
    return next_frame(false);
  }

  BufferPtr next_frame(bool has_ended) {
    const std::optional<FieldQueue::Neighbourhood> around = fields_.pop(has_ended);
    if (!around) return nullptr;
    const auto& own = settings_->as<DeinterlaceProperties>();
    const QueuedField& shown = *around->at(around->size() / 2);
    const bool is_blend = !shown.is_progressive && own.method != Deinterlace::Method::linear;

    FrameTask task{.output = output(),
                   .output_picture = output()->picture,
                   .download = downloads(own),
                   .inputs_vary = true};
    DeinterlaceRequest request{
        .output = output()->picture, .method = own.method, .parity = shown.parity};
    for (size_t i = 0; i < around->size(); ++i) {
      const QueuedField* field = around->at(i);
      if (field == nullptr || (!is_blend && field != &shown)) continue;
      if (task.inputs.empty() || task.inputs.back().buffer != field->frame->buffer.get()) {
        task.inputs.push_back(field->frame->as_input());
        request.inputs.push_back(field->frame->picture);
      }
      request.fields.at(i) = std::ssize(task.inputs) - 1;
    }
    task.plan = shown.is_progressive
                    ? copies_.get(request.inputs[0],
                                  [&] { return plan_copy(request.inputs[0], request.output); })
                    : plans_.get(request, [&] { return plan_deinterlace(request); });
    BufferPtr result = link().run(own.device, task);

    label_frame(result.get(), *around, is_blend, own.fields == KeptFields::all);
    if (const BufferPtr captions = std::move(unshown_captions_))
      copy_captions(captions.get(), result.get());
    if (std::exchange(is_discont_, false))
      GST_BUFFER_FLAG_SET(result.get(), GST_BUFFER_FLAG_DISCONT);
    link().count_frame();
    return result;
  }

  // If downstream refuses them, it refuses what comes next too, and that is reported.
  void give_up_frames() {
    if (reporter().has_failed()) return forget();
    while (BufferPtr frame = next_frame(true)) {
      if (gst_pad_push(element()->srcpad, frame.release()) != GST_FLOW_OK) break;
    }
    fields_ = {};
  }

  void forget() {
    fields_ = {};
    unshown_captions_.reset();
    is_discont_ = false;
  }

  std::optional<FrameHolder> holder_;
  FieldQueue fields_;
  SettingsPtr settings_;  // of the last frame that came
  BufferPtr unshown_captions_;
  bool is_discont_ = false;
  PlanCache<DeinterlaceRequest> plans_;
  PlanCache<Picture> copies_;
};

}  // namespace

GType deinterlace_type() {
  static const ElementDescription description{
      .type_name = "GstClDeinterlace",
      .long_name = "OpenCL deinterlacer",
      .classification = "Filter/Effect/Video/Deinterlace/Hardware",
      .description = "Deinterlaces video with OpenCL, by bwdif, yadif or linearly",
      .input = Memories::all_and_others,
      .output = Memories::all_and_others,
      .properties = DeinterlaceProperties::specs,
      .make = make_state<Deinterlacer>};
  static const GType type = register_element_type(description);
  return type;
}

}  // namespace clvideo

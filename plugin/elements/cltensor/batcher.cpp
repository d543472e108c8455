#include "elements/cltensor/batcher.hpp"

#include "base/text.hpp"
#include "elements/caps/caps_features.hpp"
#include "elements/caps/colorimetry.hpp"
#include "elements/clscale/scale_properties.hpp"
#include "elements/cltensor/tensor_caps.hpp"
#include "elements/common/allocation.hpp"
#include "elements/common/frames.hpp"

namespace clvideo {

Batcher::Batcher(GstElement* element, GObjectClass* klass, GstPad* source)
    : element_(element),
      source_(source),
      properties_(klass, TensorProperties::read),
      reporter_(std::make_shared<Reporter>(element)),
      link_(element, reporter_) {}

void Batcher::get_property(std::string_view name, GValue* value) const {
  if (name == "stats") {
    g_value_take_boxed(value,
                       link_.stats(properties_.snapshot()->device.executor.profile).release());
  } else {
    properties_.get(name, value);
  }
}

// Properties may still change after the element has been linked.
CapsPtr Batcher::possible_output() const {
  CapsPtr current(gst_pad_get_current_caps(source_));
  return current ? std::move(current) : any_tensor_caps();
}

void Batcher::start() {
  const SettingsPtr settings = properties_.snapshot();
  settings->as<TensorProperties>().check();
  link_.reset();
  link_.follow_neighbours();
  link_.engine(settings->device);
  tag_ = {};
}

void Batcher::stop() {
  setup_.reset();
  waiting_.clear();
  waiting_items_.clear();
  link_.drain();
  link_.close();
}

bool Batcher::on_event(GstEvent* event) {
  tag_.on_event(event);
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_CAPS:
      set_up(properties_.snapshot(), Stream(caps_in(event)));
      return false;
    case GST_EVENT_FLUSH_STOP:
      reporter_->rearm();
      waiting_.clear();
      waiting_items_.clear();
      break;
    // A batch's timestamps all belong to one segment.
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      push_waiting();
      link_.drain();
      break;
    default:
      break;
  }
  return true;
}

bool Batcher::propose_allocation(GstQuery* query) {
  link_.drain();
  return clvideo::propose_allocation(query, nullptr, {.crop = true},
                                     [&] { return link_.engine(properties_.snapshot()->device); });
}

const MemoryKind* Batcher::negotiate(const TensorProperties& settings, const Stream& input) {
  const CapsPtr offered = tensor_caps(settings, &input.info);
  const CapsPtr wanted(gst_pad_peer_query_caps(source_, nullptr));
  CapsPtr caps(gst_caps_intersect_full(wanted.get(), offered.get(), GST_CAPS_INTERSECT_FIRST));
  if (gst_caps_is_empty(caps.get()) != FALSE) {
    throw Error(
        Failure::unsupported,
        text("What follows does not take ",
             StringPtr(gst_structure_to_string(gst_caps_get_structure(offered.get(), 0))).get(),
             " Set width, height, layout, type, channels and batch to what it takes."));
  }
  caps.reset(gst_caps_fixate(caps.release()));
  const CapsPtr current(gst_pad_get_current_caps(source_));
  if (!current || gst_caps_is_equal(current.get(), caps.get()) == FALSE) {
    push_waiting();
    gst_pad_push_event(source_, gst_event_new_caps(caps.get()));
  }
  return memory_kind_of(gst_caps_get_features(caps.get(), 0));
}

void Batcher::set_up(const SettingsPtr& settings, const Stream& input) {
  const auto& own = settings->as<TensorProperties>();
  own.check();
  if (setup_ && setup_->settings != settings) push_waiting();
  gst_pad_check_reconfigure(source_);
  const MemoryKind& memory = *negotiate(own, input);

  Setup setup{
      settings,
      input,
      carrier_of(own.shape.plane(1), opencl_memory()),
      carrier_of(own.spans_frames() ? own.shape.bits(own.batch) : own.shape.plane(own.batch),
                 memory),
      {input.picture,
       own.shape,
       own.spans_frames() ? 1 : own.batch,
       {},
       own.scaler,
       own.border_color}};
  // The streams that stay keep their pools.
  if (setup_ && setup_->batch.dense == setup.batch.dense && setup_->batch.memory == &memory)
    setup.batch = setup_->batch;
  if (setup_ && setup_->item.dense == setup.item.dense) setup.item = setup_->item;
  const GstVideoColorimetry& sdr = setup.item.info.colorimetry;
  if (changes_color(input.info.colorimetry, sdr, {})) {
    setup.request.scaler.color_transform = color_transform(
        input.info.colorimetry, sdr, {}, StatedPeak(input.caps.get(), input.info.colorimetry).nits);
  }

  link_.follow_neighbours();
  const std::shared_ptr<Engine> engine = link_.engine(own.device);
  engine->device()->check_allocation(setup.batch.info.size, "A batch");
  engine->check_streams(input, setup.batch);
  link_.build(own.device, possible_plans(setup.request), std::array{&input}, setup.item);
  if (own.spans_frames())
    link_.build(own.device, std::array{plan_batch(own.shape, 1, 2)}, {}, setup.batch);
  setup_ = std::make_shared<Setup>(std::move(setup));

  const GstClockTime latency =
      own.spans_frames() ? (own.batch - 1) * frame_duration(input.info) : 0;
  if (latency_.exchange(latency) != latency)
    gst_element_post_message(element_, gst_message_new_latency(GST_OBJECT(element_)));
}

BufferPtr Batcher::render(const Setup& setup, GstBuffer* frame, std::span<const TensorItem> items,
                          const Stream& to) {
  const InputFrame input = stored_frame(frame, setup.input);
  TensorRequest request = setup.request;
  request.input = input.picture;
  request.input.has_spare_chroma_row = false;
  std::ranges::transform(items, std::back_inserter(request.items), &TensorItem::framing);
  return link_.run(setup.settings->device,
                   {plans_.get(request, [&] { return plan_tensor(request); }),
                    {input},
                    &to,
                    to.picture,
                    &to == &setup.batch});
}

GstFlowReturn Batcher::take(GstBuffer* frame) {
  if (!setup_) return GST_FLOW_NOT_NEGOTIATED;
  if (const SettingsPtr settings = properties_.snapshot();
      settings != setup_->settings || gst_pad_needs_reconfigure(source_) != FALSE)
    set_up(settings, Stream(setup_->input));
  const std::shared_ptr<const Setup> setup = setup_;
  const auto& own = setup->settings->as<TensorProperties>();
  const std::vector<TensorItem> items =
      gst_buffer_get_size(frame) > 0
          ? items_in(frame, setup->input.info, orientation_of(tag_.method()), own)
          : std::vector<TensorItem>();
  const bool has_end = GST_BUFFER_PTS_IS_VALID(frame) && GST_BUFFER_DURATION_IS_VALID(frame);
  const GstClockTime end =
      has_end ? GST_BUFFER_PTS(frame) + GST_BUFFER_DURATION(frame) : GST_CLOCK_TIME_NONE;
  link_.count_frame();
  if (items.empty()) {
    // Without this, a sink would wait for its first buffer until something was detected.
    if (GST_BUFFER_PTS_IS_VALID(frame) && waiting_.empty())
      gst_pad_push_event(source_,
                         gst_event_new_gap(GST_BUFFER_PTS(frame), GST_BUFFER_DURATION(frame)));
    return GST_PAD_IS_FLUSHING(source_) ? GST_FLOW_FLUSHING : GST_FLOW_OK;
  }
  if (own.spans_frames()) {
    waiting_.push_back(render(*setup, frame, items, setup->item));
    waiting_items_.push_back(items.front());
    waiting_end_ = end;
    return std::ssize(waiting_) == own.batch ? push_waiting() : GST_FLOW_OK;
  }
  GstFlowReturn flow = GST_FLOW_OK;
  for (std::span<const TensorItem> rest = items; !rest.empty() && flow == GST_FLOW_OK;) {
    const std::span<const TensorItem> some = rest.first(std::min<size_t>(rest.size(), own.batch));
    rest = rest.subspan(some.size());
    flow = push(render(*setup, frame, some, setup->batch), some, end);
  }
  return flow;
}

GstFlowReturn Batcher::push_waiting() {
  const std::vector<BufferPtr> buffers = std::exchange(waiting_, {});
  const std::vector<TensorItem> items = std::exchange(waiting_items_, {});
  if (items.empty()) return GST_FLOW_OK;
  const auto& own = setup_->settings->as<TensorProperties>();
  Stream as_bits = setup_->item;
  as_bits.dense = own.shape.bits(1);
  const auto count = static_cast<int>(items.size());
  FrameTask task{.plan = batch_plans_.get({own.shape, count, own.batch},
                                          [&] { return plan_batch(own.shape, count, own.batch); }),
                 .output = &setup_->batch,
                 .output_picture = setup_->batch.picture,
                 .download = true,
                 .inputs_vary = true};
  for (const BufferPtr& buffer : buffers)
    task.inputs.push_back({buffer.get(), &as_bits, as_bits.picture});
  return push(link_.run(own.device, task), items, waiting_end_);
}

GstFlowReturn Batcher::push(BufferPtr batch, std::span<const TensorItem> items, GstClockTime end) {
  const auto& own = setup_->settings->as<TensorProperties>();
  // CUDA memory that is cut short overruns its copy on the host when someone maps it there.
  if (!setup_->batch.memory->is_external())
    gst_buffer_set_size(batch.get(), static_cast<gssize>(own.batch * own.shape.bytes()));
  const GstClockTime start = GST_BUFFER_PTS(batch.get()) = items.front().time;
  if (GST_CLOCK_TIME_IS_VALID(end) && start <= end) GST_BUFFER_DURATION(batch.get()) = end - start;
  add_tensor_meta(batch.get(), items);
  return gst_pad_push(source_, batch.release());
}

}  // namespace clvideo

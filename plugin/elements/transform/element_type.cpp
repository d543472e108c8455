#include "elements/transform/element_type.hpp"

#include "elements/caps/invitation.hpp"
#include "elements/detections/region_metas.hpp"
#include "elements/metas/framing_meta.hpp"
#include "memory/formats/video_formats.hpp"
#include "pipeline/failed_end.hpp"

namespace clvideo {
namespace {

struct GstClvideoTransform {
  GstBaseTransform parent;
  Transform* state;
};
struct GstClvideoTransformClass {
  GstBaseTransformClass parent;
  const ElementDescription* description;
};
G_DEFINE_ABSTRACT_TYPE(GstClvideoTransform, gst_clvideo_transform, GST_TYPE_BASE_TRANSFORM)

GstBaseTransformClass* base_class() {
  return GST_BASE_TRANSFORM_CLASS(gst_clvideo_transform_parent_class);
}

Transform& state_of(gpointer element) {
  return *static_cast<GstClvideoTransform*>(element)->state;
}

// Runs `body` on the element's state, turning an exception into an element error.
template <typename Result, typename Body>
Result with_state(gpointer element, Result on_failure, const Body& body) {
  Transform& state = state_of(element);
  return state.reporter().guard(on_failure, [&]() -> Result { return body(state); });
}

template <typename Body>
gboolean succeeds(gpointer element, const Body& body) {
  return with_state<gboolean>(element, FALSE, [&](Transform& state) {
    body(state);
    return TRUE;
  });
}

// GstBaseTransform starts and stops an element with no lock, while its sink pad is open to queries
// and, at the start, to frames and events too. All of those hold this lock.
class StreamLock {
 public:
  explicit StreamLock(GstBaseTransform* element) : pad_(element->sinkpad) {
    GST_PAD_STREAM_LOCK(pad_);
  }
  ~StreamLock() { GST_PAD_STREAM_UNLOCK(pad_); }
  StreamLock(const StreamLock&) = delete;
  StreamLock& operator=(const StreamLock&) = delete;

 private:
  GstPad* pad_;
};

void set_property(GObject* object, guint /*id*/, const GValue* value, GParamSpec* spec) {
  succeeds(object, [&](Transform& state) { state.set_property(spec->name, value); });
}

void get_property(GObject* object, guint /*id*/, GValue* value, GParamSpec* spec) {
  succeeds(object, [&](Transform& state) { state.get_property(spec->name, value); });
}

void install(GObjectClass* klass, const std::vector<GParamSpec*>& properties) {
  klass->set_property = set_property;
  klass->get_property = get_property;
  guint id = 0;
  for (GParamSpec* spec : properties) g_object_class_install_property(klass, ++id, spec);
}

GstCaps* transform_caps(GstBaseTransform* element, GstPadDirection direction, GstCaps* caps,
                        GstCaps* filter) {
  CapsPtr result(with_state<GstCaps*>(element, nullptr, [&](Transform& state) {
    return state.transform_caps(direction, caps).release();
  }));
  if (!result) return gst_caps_new_empty();
  const CapsPtr possible(gst_pad_get_pad_template_caps(
      direction == GST_PAD_SINK ? element->srcpad : element->sinkpad));
  result.reset(gst_caps_intersect_full(result.get(), possible.get(), GST_CAPS_INTERSECT_FIRST));
  if (filter != nullptr)
    result.reset(gst_caps_intersect_full(filter, result.get(), GST_CAPS_INTERSECT_FIRST));
  // Linking asks with no filter, and has to hear of everything.
  if (direction == GST_PAD_SINK || filter == nullptr) return result.release();
  GstCaps* preferred = with_state<GstCaps*>(element, nullptr, [&](Transform& state) {
    return state.preferred_input(std::move(result)).release();
  });
  return preferred != nullptr ? preferred : gst_caps_new_empty();
}

GstCaps* fixate_caps(GstBaseTransform* element, GstPadDirection direction, GstCaps* caps,
                     GstCaps* candidates) {
  auto* fixed = with_state<GstCaps*>(element, nullptr, [&](Transform& state) {
    return state.fixate_caps(direction, caps, CapsPtr(candidates)).release();
  });
  return fixed != nullptr ? fixed : gst_caps_new_empty();
}

CapsPtr possible_on(GstBaseTransform* element, GstPadDirection direction, GstCaps* filter) {
  const MiniObjectPtr<GstQuery> asked(gst_query_new_caps(filter));
  GstCaps* result = nullptr;
  if (base_class()->query(element, direction, asked.get()) != FALSE)
    gst_query_parse_caps_result(asked.get(), &result);
  return CapsPtr(result != nullptr ? gst_caps_ref(result) : gst_caps_new_empty());
}

Invitation invitation_of(GstBaseTransform* element) {
  return {GST_ELEMENT(element), state_of(element).overlay_use(),
          [=](GstCaps* filter) { return possible_on(element, GST_PAD_SINK, filter); }};
}

void answer_caps_query(GstBaseTransform* element, GstPadDirection direction, GstQuery* query) {
  GstCaps* filter = nullptr;
  gst_query_parse_caps(query, &filter);
  CapsPtr answer;
  if (!state_of(element).is_started()) {
    answer = invitation_of(element).with_hopeless_caps(possible_on(element, direction, filter),
                                                       direction, filter);
  } else {
    answer = direction == GST_PAD_SINK ? invitation_of(element).answer(filter)
                                       : possible_on(element, direction, filter);
  }
  gst_query_set_caps_result(query, answer.get());
}

// Oversized and hopeless caps are let in, to be refused with an error that names the cure.
gboolean accept_caps(GstBaseTransform* element, GstPadDirection direction, GstCaps* caps) {
  if (base_class()->accept_caps(element, direction, caps) != FALSE) return TRUE;
  if (direction == GST_PAD_SRC || gst_caps_is_fixed(caps) == FALSE) return FALSE;
  return with_state<gboolean>(element, FALSE, [&](Transform& state) {
    const Size size = size_in(caps);
    return std::max(size.width, size.height) > kMaxSide ||
           (state.is_started() && invitation_of(element).hopeless_input() != nullptr);
  });
}

gboolean answer_latency_query(GstBaseTransform* element, GstQuery* query) {
  if (base_class()->query(element, GST_PAD_SRC, query) == FALSE) return FALSE;
  add_latency(query, state_of(element).latency());
  return TRUE;
}

gboolean query(GstBaseTransform* element, GstPadDirection direction, GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY && direction == GST_PAD_SRC)
    return answer_latency_query(element, query);
  if (is_serialized(query) && !state_of(element).is_started()) return FALSE;
  if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
    return succeeds(element, [&](Transform&) { answer_caps_query(element, direction, query); });
  if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN)
    succeeds(element, [](Transform& state) { state.drain(); });
  if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION && direction == GST_PAD_SINK &&
      state_of(element).held_events().is_holding()) {
    const MiniObjectPtr<GstQuery> unasked(gst_query_new_allocation(nullptr, FALSE));
    return with_state<gboolean>(element, FALSE, [&](Transform& state) {
      return state.propose_allocation(unasked.get(), query);
    });
  }
  const bool answered = GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT &&
                        with_state(element, false, [&](Transform& state) {
                          return state.answer_context_query(query);
                        });
  return answered ? TRUE : base_class()->query(element, direction, query);
}

// Upstream would say no more than "Internal data stream error".
void explain_refusal(GstBaseTransform* element, const GstCaps* caps) {
  succeeds(element, [&](Transform& state) {
    if (const std::optional<Error> advice = state.advice_on(caps)) throw Error(*advice);
  });
}

// Caps that the pad does not accept never reach sink_event().
GstPadProbeReturn explain_unacceptable_caps(GstPad* pad, GstPadProbeInfo* probe, gpointer element) {
  GstEvent* event = GST_PAD_PROBE_INFO_EVENT(probe);
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS &&
      gst_pad_query_accept_caps(pad, caps_in(event)) == FALSE)
    explain_refusal(GST_BASE_TRANSFORM(element), caps_in(event));
  return GST_PAD_PROBE_OK;
}

gboolean pass_on(GstBaseTransform* element, MiniObjectPtr<GstEvent> owned) {
  const CapsPtr caps(
      GST_EVENT_TYPE(owned.get()) == GST_EVENT_CAPS ? gst_caps_ref(caps_in(owned.get())) : nullptr);
  const gboolean taken = base_class()->sink_event(element, owned.release());
  if (taken == FALSE && caps && !GST_PAD_IS_FLUSHING(element->srcpad) &&
      (!is_handled(gst_caps_get_features(caps.get(), 0)) ||
       !memory_kind_of(gst_caps_get_features(caps.get(), 0))->is_external()))
    explain_refusal(element, caps.get());
  return taken;
}

void release_events(GstBaseTransform* element) {
  const bool was_holding = state_of(element).held_events().is_holding();
  for (MiniObjectPtr<GstEvent>& event : state_of(element).held_events().release())
    pass_on(element, std::move(event));
  // The pad stored the held caps on arrival, so GstBaseTransform takes them for no change.
  if (was_holding) succeeds(element, [](Transform& state) { state.catch_up_with_pads(); });
}

gboolean sink_event(GstBaseTransform* element, GstEvent* event) {
  MiniObjectPtr<GstEvent> owned(event);
  if (is_flagged(event, GST_EVENT_TYPE_SERIALIZED) && !state_of(element).is_started()) return FALSE;
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS &&
      gst_structure_has_name(gst_caps_get_structure(caps_in(event), 0), "video/x-raw") == FALSE) {
    explain_refusal(element, caps_in(event));
    return FALSE;
  }
  if (succeeds(element, [&](Transform& state) { state.on_sink_event(owned); }) == FALSE) {
    // A muxer needs the end to finish its file, even if the last frames failed.
    if (owned && GST_EVENT_TYPE(owned.get()) == GST_EVENT_EOS) pass_on(element, std::move(owned));
    return FALSE;
  }
  if (!owned) return TRUE;
  if (HeldEvents::ends_holding(owned.get())) release_events(element);
  return pass_on(element, std::move(owned));
}

gboolean source_event(GstBaseTransform* element, GstEvent* event) {
  MiniObjectPtr<GstEvent> owned(event);
  if (succeeds(element, [&](Transform& state) { state.on_source_event(owned); }) == FALSE)
    return FALSE;
  return base_class()->src_event(element, owned.release());
}

GstFlowReturn submit_input(GstBaseTransform* element, gboolean is_discont, GstBuffer* buffer) {
  BufferPtr input(buffer);
  if (!state_of(element).is_started()) return GST_FLOW_FLUSHING;
  if (state_of(element).reporter().has_failed()) return GST_FLOW_ERROR;
  release_events(element);
  return with_state(element, GST_FLOW_ERROR, [&](Transform& state) {
    if (state.drops(input.get())) return GST_BASE_TRANSFORM_FLOW_DROPPED;
    state.begin_frame(input.get());
    // This renegotiates if need be, and drops a frame that is late.
    const GstFlowReturn flow =
        base_class()->submit_input_buffer(element, is_discont, input.release());
    if (flow != GST_FLOW_OK) state.abandon_frame();
    if (flow == GST_FLOW_NOT_NEGOTIATED) {
      if (const CapsPtr caps{gst_pad_get_current_caps(element->sinkpad)})
        explain_refusal(element, caps.get());
    }
    return flow;
  });
}

GstFlowReturn generate_output(GstBaseTransform* element, GstBuffer** output) {
  BufferPtr input(std::exchange(element->queued_buf, nullptr));
  return with_state(element, GST_FLOW_ERROR, [&](Transform& state) {
    *output = (input ? state.process(std::move(input)) : state.next_output()).release();
    return GST_FLOW_OK;
  });
}

void gst_clvideo_transform_class_init(GstClvideoTransformClass* klass) {
  register_framing_meta();
  register_region_metas();
  install(G_OBJECT_CLASS(klass), common_properties());
  G_OBJECT_CLASS(klass)->finalize = [](GObject* object) {
    delete reinterpret_cast<GstClvideoTransform*>(object)->state;
    G_OBJECT_CLASS(base_class())->finalize(object);
  };
  // GStreamer sends this to an element's pads' peers, which would pass the element itself by.
  GST_ELEMENT_CLASS(klass)->query = [](GstElement* element, GstQuery* asked) {
    if (GST_QUERY_TYPE(asked) == GST_QUERY_CONTEXT)
      return query(GST_BASE_TRANSFORM(element), GST_PAD_SRC, asked);
    return GST_ELEMENT_CLASS(base_class())->query(element, asked);
  };

  GstBaseTransformClass& base = klass->parent;
  base.start = [](GstBaseTransform* element) {
    const StreamLock lock(element);
    return succeeds(element, [](Transform& state) {
      state.reporter().rearm();
      state.start();
    });
  };
  base.stop = [](GstBaseTransform* element) -> gboolean {
    const StreamLock lock(element);
    // It reports a frame that failed, but has stopped all the same.
    succeeds(element, [](Transform& state) { state.stop(); });
    return TRUE;
  };
  base.set_caps = [](GstBaseTransform* element, GstCaps* input, GstCaps* output) {
    return succeeds(element, [&](Transform& state) { state.set_caps(input, output); });
  };
  base.decide_allocation = [](GstBaseTransform* element, GstQuery* asked) {
    return succeeds(element, [&](Transform& state) { state.decide_allocation(asked); });
  };
  base.propose_allocation = [](GstBaseTransform* element, GstQuery* downstream, GstQuery* asked) {
    return with_state<gboolean>(element, FALSE, [&](Transform& state) {
      return state.propose_allocation(downstream, asked);
    });
  };
  base.submit_input_buffer = submit_input;
  base.transform_caps = transform_caps;
  base.fixate_caps = fixate_caps;
  base.accept_caps = accept_caps;
  base.query = query;
  base.sink_event = sink_event;
  base.src_event = source_event;
  base.generate_output = generate_output;
  // generate_output() does the work, but a class without this is forced into passthrough.
  base.transform = [](GstBaseTransform*, GstBuffer*, GstBuffer*) { return GST_FLOW_ERROR; };
}

void gst_clvideo_transform_init(GstClvideoTransform* self) {
  gst_base_transform_set_qos_enabled(&self->parent, TRUE);
  gst_pad_add_probe(self->parent.sinkpad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                    explain_unacceptable_caps, self, nullptr);
}

void init_element_class(gpointer klass, gpointer data) {
  const auto& description = *static_cast<const ElementDescription*>(data);
  static_cast<GstClvideoTransformClass*>(klass)->description = &description;
  if (description.properties != nullptr) install(G_OBJECT_CLASS(klass), description.properties());
  GstElementClass* element = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(element, description.long_name, description.classification,
                                        description.description, "The clvideo project");
  gst_element_class_add_pad_template(element,
                                     gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
                                                          template_caps(description.input).get()));
  gst_element_class_add_pad_template(element,
                                     gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS,
                                                          template_caps(description.output).get()));
}

void init_element(GTypeInstance* instance, gpointer klass) {
  auto* self = reinterpret_cast<GstClvideoTransform*>(instance);
  const ElementDescription& description =
      *static_cast<GstClvideoTransformClass*>(klass)->description;
  self->state = description.make(&self->parent, G_OBJECT_CLASS(klass)).release();
  mark_failed_ends(self->parent.srcpad, self->state->reporter());
}

}  // namespace

GType register_element_type(const ElementDescription& description) {
  const GTypeInfo info{.class_size = sizeof(GstClvideoTransformClass),
                       .class_init = init_element_class,
                       .class_data = &description,
                       .instance_size = sizeof(GstClvideoTransform),
                       .instance_init = init_element};
  const GType type = g_type_register_static(gst_clvideo_transform_get_type(), description.type_name,
                                            &info, GTypeFlags{});
  if (description.add_interfaces != nullptr) description.add_interfaces(type);
  return type;
}

}  // namespace clvideo

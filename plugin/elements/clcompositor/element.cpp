// clcompositor's GObject side: it hands each callback to a Mixer.
#include "elements/clcompositor/element.hpp"

#include "base/text.hpp"
#include "elements/clcompositor/mixer.hpp"
#include "elements/clcompositor/mixer_caps.hpp"
#include "elements/detections/region_metas.hpp"
#include "pipeline/failed_end.hpp"

namespace clvideo {
namespace {

struct GstClCompositor {
  GstVideoAggregator parent;
  Mixer* mixer;
  // The base class wants its output buffer before a frame is mixed. It gets an empty one, and this
  // takes its place on the way out.
  GstBuffer* mixed;
};
struct GstClCompositorClass {
  GstVideoAggregatorClass parent;
};

// It lets a pipeline say sink_0::xpos.
void list_pads_as_children(gpointer table, gpointer /*data*/) {
  auto& methods = *static_cast<GstChildProxyInterface*>(table);
  methods.get_children_count = [](GstChildProxy* element) {
    return static_cast<guint>(sink_pads_of(element).size());
  };
  methods.get_child_by_index = [](GstChildProxy* element, guint index) {
    std::vector<ObjectPtr<GstPad>> pads = sink_pads_of(element);
    return index < pads.size() ? G_OBJECT(pads[index].release()) : nullptr;
  };
}

G_DEFINE_TYPE_WITH_CODE(GstClCompositor, gst_cl_compositor, GST_TYPE_VIDEO_AGGREGATOR,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_CHILD_PROXY, list_pads_as_children))

GstClCompositor& compositor_of(gpointer element) {
  return *static_cast<GstClCompositor*>(element);
}

GstAggregatorClass& aggregator_class() {
  return *GST_AGGREGATOR_CLASS(gst_cl_compositor_parent_class);
}

// Runs `body`, turning an exception into an element error.
template <typename Body>
gboolean with_mixer(gpointer element, const Body& body) {
  Mixer& mixer = *compositor_of(element).mixer;
  return mixer.reporter().guard<gboolean>(FALSE, [&] {
    body(mixer);
    return TRUE;
  });
}

bool has_failed(gpointer element) {
  return compositor_of(element).mixer->reporter().has_failed();
}

bool answers_context_query(gpointer element, GstQuery* query) {
  bool is_answered = false;
  if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT)
    with_mixer(element, [&](Mixer& mixer) { is_answered = mixer.answer_context_query(query); });
  return is_answered;
}

gboolean on_tile_query(GstAggregator* element, GstAggregatorPad* pad, GstQuery* query) {
  switch (GST_QUERY_TYPE(query)) {
    case GST_QUERY_CAPS:
      return with_mixer(element,
                        [&](Mixer& mixer) { mixer.answer_caps_query(GST_PAD(pad), query); });
    case GST_QUERY_ACCEPT_CAPS:
      return gst_pad_query_default(GST_PAD(pad), GST_OBJECT(element), query);
    case GST_QUERY_DRAIN:
      with_mixer(element, [](Mixer& mixer) { mixer.drain(); });
      break;
    default:
      if (answers_context_query(element, query)) return TRUE;
  }
  return aggregator_class().sink_query(element, pad, query);
}

// The base class refuses a pad whose interlacing differs from the output's, so it is not told.
GstEvent* as_the_base_class_takes(GstAggregator* element, const GstCaps* caps) {
  const CapsPtr plain(
      gst_caps_new_full(gst_structure_copy(gst_caps_get_structure(caps, 0)), nullptr));
  const GstVideoInterlaceMode mode = GST_VIDEO_AGGREGATOR(element)->info.interlace_mode;
  gst_caps_set_simple(plain.get(), "interlace-mode", G_TYPE_STRING,
                      gst_video_interlace_mode_to_string(mode), nullptr);
  return gst_event_new_caps(plain.get());
}

gboolean on_tile_event(GstAggregator* element, GstAggregatorPad* pad, GstEvent* event) {
  MiniObjectPtr<GstEvent> owned(event);
  CompositorPad& own = CompositorPad::of(pad);
  const gboolean is_taken = with_mixer(element, [&](Mixer& mixer) {
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) {
      mixer.reporter().rearm();
      own.frames.forget_pixels();
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
      own.mark_check.on_event(event);
    } else if (is_regions_announcement(event)) {
      own.mark_check.on_event(event);
      mixer.expect_marks();
      owned.reset();
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
      own.frames.set_caps(caps_in(event));
      owned.reset(as_the_base_class_takes(element, caps_in(event)));
    } else if (is_failed_end(event)) {
      // Mixing on would show whatever this input hid.
      mixer.reporter().post(
          Error(Failure::input, text("An element in front of ", GST_OBJECT_NAME(pad),
                                     " has failed, so mixing stops. Read that element's error.")));
    }
  });
  return is_taken != FALSE && owned ? aggregator_class().sink_event(element, pad, owned.release())
                                    : is_taken;
}

GstFlowReturn push_mixed(GstAggregator* element, GstBuffer* empty) {
  const BufferPtr times(empty);
  GstBuffer* mixed = std::exchange(compositor_of(element).mixed, nullptr);
  gst_buffer_copy_into(mixed, empty, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  if (compositor_of(element).mixer->is_marking() && !has_regions_announcement(element->srcpad))
    gst_pad_push_event(element->srcpad, new_regions_announcement().release());
  return aggregator_class().finish_buffer(element, mixed);
}

void init_compositor_negotiation(GstVideoAggregatorClass& video) {
  GstAggregatorClass& base = video.parent_class;
  base.sink_query = on_tile_query;
  base.src_query = [](GstAggregator* element, GstQuery* query) {
    return answers_context_query(element, query) ? TRUE
                                                 : aggregator_class().src_query(element, query);
  };
  // The base class sends EOS when aggregate() fails, but not when this does.
  base.negotiate = [](GstAggregator* element) -> gboolean {
    if (aggregator_class().negotiate(element) != FALSE) return TRUE;
    // Told of success, the base class would not try again after a flush.
    gst_pad_mark_reconfigure(element->srcpad);
    return static_cast<gboolean>(has_failed(element));
  };
  video.update_caps = [](GstVideoAggregator*, GstCaps* possible) { return gst_caps_ref(possible); };
  base.fixate_src_caps = [](GstAggregator* element, GstCaps* candidates) {
    CapsPtr fixed;
    with_mixer(element, [&](Mixer& mixer) { fixed = mixer.fixate(CapsPtr(candidates)); });
    return fixed.release();
  };
  base.negotiated_src_caps = [](GstAggregator* element, GstCaps* caps) -> gboolean {
    if (with_mixer(element, [&](Mixer& mixer) { mixer.set_output_caps(caps); }) == FALSE)
      return FALSE;
    return aggregator_class().negotiated_src_caps(element, caps);
  };
  base.decide_allocation = [](GstAggregator* element, GstQuery* query) {
    return with_mixer(element, [&](Mixer& mixer) { mixer.decide_allocation(query); });
  };
  base.propose_allocation = [](GstAggregator* element, GstAggregatorPad*, GstQuery*,
                               GstQuery* query) -> gboolean {
    bool is_answered = false;
    with_mixer(element, [&](Mixer& mixer) { is_answered = mixer.propose_allocation(query); });
    return static_cast<gboolean>(is_answered);
  };
}

void init_compositor_streaming(GstVideoAggregatorClass& video) {
  GstAggregatorClass& base = video.parent_class;
  base.start = [](GstAggregator* element) -> gboolean {
    compositor_of(element).mixer->reporter().rearm();
    return with_mixer(element, [](Mixer& mixer) { mixer.start(); }) != FALSE
               ? aggregator_class().start(element)
               : FALSE;
  };
  base.stop = [](GstAggregator* element) {
    // It reports a frame that failed, but has stopped all the same.
    with_mixer(element, [](Mixer& mixer) { mixer.stop(); });
    return aggregator_class().stop(element);
  };
  base.sink_event = on_tile_event;
  base.clip = [](GstAggregator* element, GstAggregatorPad* pad, GstBuffer* buffer) {
    with_mixer(element, [&](Mixer& /*mixer*/) {
      CompositorPad::of(pad).frames.on_arrival(
          buffer, gst_video_aggregator_pad_get_current_buffer(GST_VIDEO_AGGREGATOR_PAD(pad)));
    });
    return buffer;
  };
  base.aggregate = [](GstAggregator* element, gboolean timeout) {
    if (has_failed(element)) return GST_FLOW_ERROR;
    const GstFlowReturn flow = aggregator_class().aggregate(element, timeout);
    // No later frame will come to find out that one of the last failed.
    if (flow == GST_FLOW_EOS && with_mixer(element, [](Mixer& mixer) { mixer.drain(); }) == FALSE)
      return GST_FLOW_ERROR;
    return flow;
  };
  base.finish_buffer = push_mixed;
  video.create_output_buffer = [](GstVideoAggregator*, GstBuffer** buffer) {
    *buffer = gst_buffer_new();
    return GST_FLOW_OK;
  };
  video.aggregate_frames = [](GstVideoAggregator* element, GstBuffer* /*empty*/) {
    const auto mix = [&](Mixer& mixer) { compositor_of(element).mixed = mixer.mix().release(); };
    return with_mixer(element, mix) != FALSE ? GST_FLOW_OK : GST_FLOW_ERROR;
  };
}

void init_compositor_pads(GstElementClass* klass) {
  gst_element_class_add_pad_template(
      klass, gst_pad_template_new_with_gtype("sink_%u", GST_PAD_SINK, GST_PAD_REQUEST,
                                             caps_without_overlays().get(), CompositorPad::type()));
  gst_element_class_add_pad_template(
      klass, gst_pad_template_new_with_gtype("src", GST_PAD_SRC, GST_PAD_ALWAYS,
                                             mixer_output_caps().get(), GST_TYPE_AGGREGATOR_PAD));
  klass->request_new_pad = [](GstElement* element, GstPadTemplate* kind, const gchar* name,
                              const GstCaps* caps) {
    GstPad* pad = aggregator_class().parent_class.request_new_pad(element, kind, name, caps);
    if (pad != nullptr)
      gst_child_proxy_child_added(GST_CHILD_PROXY(element), G_OBJECT(pad), GST_OBJECT_NAME(pad));
    return pad;
  };
  klass->release_pad = [](GstElement* element, GstPad* pad) {
    gst_child_proxy_child_removed(GST_CHILD_PROXY(element), G_OBJECT(pad), GST_OBJECT_NAME(pad));
    aggregator_class().parent_class.release_pad(element, pad);
  };
}

void gst_cl_compositor_class_init(GstClCompositorClass* klass) {
  register_region_metas();
  GObjectClass* object = G_OBJECT_CLASS(klass);
  object->set_property = [](GObject* element, guint, const GValue* value, GParamSpec* spec) {
    with_mixer(element, [&](Mixer& mixer) { mixer.set_property(spec->name, value); });
  };
  object->get_property = [](GObject* element, guint, GValue* value, GParamSpec* spec) {
    with_mixer(element, [&](Mixer& mixer) { mixer.get_property(spec->name, value); });
  };
  object->finalize = [](GObject* element) {
    delete compositor_of(element).mixer;
    G_OBJECT_CLASS(gst_cl_compositor_parent_class)->finalize(element);
  };
  guint id = 0;
  for (GParamSpec* spec : Mixer::specs()) g_object_class_install_property(object, ++id, spec);

  GstElementClass* element = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(
      element, "OpenCL compositor", "Filter/Editor/Video/Compositor/Hardware",
      "Scales pictures and lays them over one another with OpenCL", "The clvideo project");
  element->query = [](GstElement* self, GstQuery* query) {
    return answers_context_query(self, query) ? TRUE
                                              : aggregator_class().parent_class.query(self, query);
  };
  init_compositor_pads(element);
  init_compositor_negotiation(klass->parent);
  init_compositor_streaming(klass->parent);
}

void gst_cl_compositor_init(GstClCompositor* self) {
  self->mixer = new Mixer(GST_AGGREGATOR(self), G_OBJECT_GET_CLASS(self));
  mark_failed_ends(GST_AGGREGATOR_SRC_PAD(self), self->mixer->reporter());
}

}  // namespace

GType compositor_type() {
  return gst_cl_compositor_get_type();
}

}  // namespace clvideo

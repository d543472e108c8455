// clregions: GStreamer's callbacks. GstAggregator gives it a thread, request pads and latency; the
// frames go through a WaitingRoom.
#include "elements/clregions/element.hpp"

#include "elements/clregions/pads.hpp"
#include "elements/clregions/waiting_room.hpp"
#include "elements/properties.hpp"
#include "elements/regions/region_metas.hpp"
#include "memory/reporter.hpp"

namespace clvideo {
namespace {

struct RegionsState {
  explicit RegionsState(GstAggregator* element) : room(element), reporter(GST_ELEMENT(element)) {}

  WaitingRoom room;
  Reporter reporter;
  GstPad* main = nullptr;
};

struct GstClRegions {
  GstAggregator parent;
  RegionsState* state;
};
struct GstClRegionsClass {
  GstAggregatorClass parent;
};
G_DEFINE_TYPE_WITH_CODE(GstClRegions, gst_cl_regions, GST_TYPE_AGGREGATOR,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_CHILD_PROXY, init_pads_as_children))

GstAggregatorClass* aggregator_class() {
  return GST_AGGREGATOR_CLASS(gst_cl_regions_parent_class);
}

RegionsState& regions_state(gpointer element) {
  return *static_cast<GstClRegions*>(element)->state;
}

template <typename Result, typename Body>
Result in_room(gpointer element, Result on_failure, const Body& body) {
  RegionsState& state = regions_state(element);
  return state.reporter.guard(on_failure, [&]() -> Result { return body(state.room); });
}

// The base class then calls aggregate() without waiting for the pad.
void exempt_from_waiting(GstAggregator* element, GstPad* pad) {
  aggregator_class()->sink_event(element, GST_AGGREGATOR_PAD(pad), gst_event_new_eos());
}

gboolean answer_with_caps_of_peer(GstPad* asked, GstPad* opposite, GstQuery* query) {
  GstCaps* filter = nullptr;
  gst_query_parse_caps(query, &filter);
  const CapsPtr theirs(gst_pad_peer_query_caps(opposite, filter));
  const CapsPtr ours(gst_pad_get_pad_template_caps(asked));
  gst_query_set_caps_result(
      query,
      CapsPtr(gst_caps_intersect_full(theirs.get(), ours.get(), GST_CAPS_INTERSECT_FIRST)).get());
  return TRUE;
}

void take_over_main_pad(GstPad* pad) {
  gst_pad_set_chain_function(pad, [](GstPad*, GstObject* element, GstBuffer* buffer) {
    return in_room(element, GST_FLOW_ERROR,
                   [&](WaitingRoom& room) { return room.add_frame(BufferPtr(buffer)); });
  });
  gst_pad_set_event_full_function(pad, [](GstPad* own, GstObject* element, GstEvent* event) {
    return in_room(element, GST_FLOW_ERROR, [&](WaitingRoom& room) {
      if (room.add_event(MiniObjectPtr<GstEvent>(event))) return GST_FLOW_OK;
      return GST_PAD_IS_FLUSHING(own) || GST_PAD_IS_FLUSHING(GST_AGGREGATOR(element)->srcpad)
                 ? GST_FLOW_FLUSHING
                 : GST_FLOW_ERROR;
    });
  });
  gst_pad_set_query_function(pad, [](GstPad* own, GstObject* element, GstQuery* query) {
    GstPad* source = GST_AGGREGATOR(element)->srcpad;
    if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
      return answer_with_caps_of_peer(own, source, query);
    if (GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS && gst_pad_is_linked(source) == FALSE)
      return gst_pad_query_default(own, element, query);
    return in_room<gboolean>(element, FALSE,
                             [&](WaitingRoom& room) { return room.ask_downstream(query); });
  });
}

gboolean side_query(GstPad* pad, GstObject* element, GstQuery* query) {
  switch (GST_QUERY_TYPE(query)) {
    case GST_QUERY_CAPS:
    case GST_QUERY_ACCEPT_CAPS:
      return gst_pad_query_default(pad, element, query);
    case GST_QUERY_ALLOCATION:
      // A tee would otherwise make its source copy padded frames.
      gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
      return TRUE;
    default:
      return static_cast<gboolean>(GST_QUERY_TYPE(query) == GST_QUERY_DRAIN);
  }
}

void take_over_side_pad(GstPad* pad) {
  gst_pad_set_chain_function(pad, [](GstPad* own, GstObject* element, GstBuffer* buffer) {
    const BufferPtr owned(buffer);
    return in_room(element, GST_FLOW_ERROR, [&](WaitingRoom& room) {
      return room.add_side_buffer(own, buffer, mask_type_of(own));
    });
  });
  gst_pad_set_event_full_function(pad, [](GstPad* own, GstObject* element, GstEvent* event) {
    regions_state(element).room.on_side_event(own, MiniObjectPtr<GstEvent>(event).get());
    return GST_FLOW_OK;
  });
  gst_pad_set_query_function(pad, side_query);
}

GstAggregatorPad* create_side_pad(GstAggregator* element, GstPadTemplate* kind, const gchar* name,
                                  const GstCaps* /*caps*/) {
  return in_room<GstAggregatorPad*>(element, nullptr, [&](WaitingRoom& room) {
    GstPad* pad = new_side_pad(GST_ELEMENT(element), kind, name);
    if (pad != nullptr) {
      take_over_side_pad(pad);
      exempt_from_waiting(element, pad);
      room.add_side(pad, mask_type_of(pad).has_value());
    }
    return GST_AGGREGATOR_PAD(pad);
  });
}

gboolean upstream_event(GstAggregator* element, GstEvent* event) {
  GstPad* main = regions_state(element).main;
  if (GST_EVENT_TYPE(event) == GST_EVENT_LATENCY)
    return gst_pad_event_default(element->srcpad, GST_OBJECT(element), event);
  if (GST_EVENT_TYPE(event) != GST_EVENT_SEEK) return gst_pad_push_event(main, event);
  const MiniObjectPtr<GstEvent> owned(event);
  return in_room<gboolean>(element, FALSE,
                           [&](WaitingRoom& room) { return room.seek(main, event); });
}

gboolean upstream_query(GstAggregator* element, GstQuery* query) {
  GstPad* main = regions_state(element).main;
  if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY)
    return aggregator_class()->src_query(element, query);
  if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
    return answer_with_caps_of_peer(element->srcpad, main, query);
  return gst_pad_peer_query(main, query);
}

enum RegionsProperty { kMaxAge = 1, kBridge, kLead };

void install_timing(GObjectClass* klass) {
  klass->set_property = [](GObject* element, guint id, const GValue* value, GParamSpec*) {
    WaitingRoom& room = regions_state(element).room;
    Timing timing = room.timing();
    if (id == kMaxAge)
      timing.max_age = Time(std::min<guint64>(g_value_get_uint64(value), G_MAXINT64));
    if (id == kBridge) timing.bridge = g_value_get_boolean(value) != FALSE;
    if (id == kLead) timing.lead = Time(g_value_get_uint64(value));
    room.set_timing(timing);
    if (id == kLead)
      gst_aggregator_set_latency(GST_AGGREGATOR(element), timing.lead.count(), GST_CLOCK_TIME_NONE);
  };
  klass->get_property = [](GObject* element, guint id, GValue* value, GParamSpec*) {
    const Timing timing = regions_state(element).room.timing();
    if (id == kMaxAge) g_value_set_uint64(value, timing.max_age.count());
    if (id == kBridge) g_value_set_boolean(value, static_cast<gboolean>(timing.bridge));
    if (id == kLead) g_value_set_uint64(value, timing.lead.count());
  };
  g_object_class_install_property(
      klass, kMaxAge,
      g_param_spec_uint64("max-age", "Maximum age",
                          "How long a side buffer stands for later frames, in nanoseconds", 0,
                          G_MAXUINT64, Timing{}.max_age.count(), kLive));
  g_object_class_install_property(
      klass, kBridge,
      g_param_spec_boolean("bridge", "Bridge",
                           "A frame between two side buffers takes the boxes of both", TRUE,
                           kLive));
  g_object_class_install_property(
      klass, kLead,
      g_param_spec_uint64("lead", "Lead",
                          "Boxes also apply to frames up to this many nanoseconds earlier", 0,
                          10 * GST_SECOND, 0, kLive));
}

void gst_cl_regions_class_init(GstClRegionsClass* klass) {
  register_framing_meta();
  register_region_metas();
  install_timing(G_OBJECT_CLASS(klass));
  G_OBJECT_CLASS(klass)->finalize = [](GObject* element) {
    delete &regions_state(element);
    G_OBJECT_CLASS(aggregator_class())->finalize(element);
  };

  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(
      element_class, "Video region merger", "Filter/Metadata/Video",
      "Gives frames the boxes and masks that were found on other branches", "The clvideo project");
  add_pad_templates(element_class);
  element_class->pad_added = [](GstElement* element, GstPad* pad) {
    gst_child_proxy_child_added(GST_CHILD_PROXY(element), G_OBJECT(pad), GST_PAD_NAME(pad));
  };
  element_class->release_pad = [](GstElement* element, GstPad* pad) {
    regions_state(element).room.remove_side(pad);
    gst_child_proxy_child_removed(GST_CHILD_PROXY(element), G_OBJECT(pad), GST_PAD_NAME(pad));
    GST_ELEMENT_CLASS(aggregator_class())->release_pad(element, pad);
  };

  GstAggregatorClass& base = klass->parent;
  base.create_new_pad = create_side_pad;
  base.src_event = upstream_event;
  base.src_query = upstream_query;
  // The frames' own caps go on, in their turn.
  base.negotiate = [](GstAggregator*) -> gboolean { return TRUE; };
  base.start = [](GstAggregator* element) {
    regions_state(element).reporter.rearm();
    regions_state(element).room.open();
    return gst_element_foreach_sink_pad(
        GST_ELEMENT(element),
        [](GstElement* own, GstPad* pad, gpointer) -> gboolean {
          exempt_from_waiting(GST_AGGREGATOR(own), pad);
          return TRUE;
        },
        nullptr);
  };
  base.src_activate = [](GstAggregator* element, GstPadMode, gboolean active) -> gboolean {
    if (active == FALSE) regions_state(element).room.close();
    return TRUE;
  };
  base.aggregate = [](GstAggregator* element, gboolean) {
    return in_room(element, GST_FLOW_ERROR, [](WaitingRoom& room) {
      return room.serve() ? GST_FLOW_OK : GST_FLOW_FLUSHING;
    });
  };
}

void gst_cl_regions_init(GstClRegions* self) {
  self->state = new RegionsState(&self->parent);
  self->state->main =
      gst_pad_new_from_template(gst_element_get_pad_template(GST_ELEMENT(self), "sink"), "sink");
  take_over_main_pad(self->state->main);
  gst_element_add_pad(GST_ELEMENT(self), self->state->main);
  // It holds as many frames as the pipeline's latency needs.
  gst_aggregator_set_latency(&self->parent, 0, GST_CLOCK_TIME_NONE);
}

}  // namespace

GType regions_type() {
  return gst_cl_regions_get_type();
}

}  // namespace clvideo

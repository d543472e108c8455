// clregions: GStreamer's callbacks, which hand everything to a Merger.
#include "elements/clregions/element.hpp"

#include "elements/clregions/merger.hpp"
#include "elements/clregions/pads.hpp"
#include "elements/metas/framing_meta.hpp"
#include "pipeline/reporter.hpp"

namespace clvideo {
namespace {

struct RegionsState {
  RegionsState(GstElement* element, GstPad* sink_pad, GstPad* source_pad)
      : sink(sink_pad), source(source_pad), merger(element, sink, source), reporter(element) {}

  GstPad* sink;
  GstPad* source;
  Merger merger;
  Reporter reporter;
};

struct GstClRegions {
  GstElement parent;
  RegionsState* state;
};
struct GstClRegionsClass {
  GstElementClass parent;
};
G_DEFINE_TYPE_WITH_CODE(GstClRegions, gst_cl_regions, GST_TYPE_ELEMENT,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_CHILD_PROXY, init_pads_as_children))

RegionsState& regions_state(gpointer element) {
  return *static_cast<GstClRegions*>(element)->state;
}

template <typename Result, typename Body>
Result with_merger(gpointer element, Result on_failure, const Body& body) {
  RegionsState& state = regions_state(element);
  return state.reporter.guard(on_failure, [&]() -> Result { return body(state.merger); });
}

template <typename Body>
gboolean tell_merger(gpointer element, const Body& body) {
  return with_merger<gboolean>(element, FALSE, [&](Merger& merger) {
    body(merger);
    return TRUE;
  });
}

void find_forks(gpointer element) {
  tell_merger(element, [](Merger& merger) { merger.find_forks(); });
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

// Only the frames go through, and not the side buffers.
GstIterator* only_link(GstPad* pad, GstObject* element) {
  const RegionsState& state = regions_state(element);
  g_auto(GValue) other = G_VALUE_INIT;
  g_value_init(&other, GST_TYPE_PAD);
  if (pad == state.sink) g_value_set_object(&other, state.source);
  if (pad == state.source) g_value_set_object(&other, state.sink);
  return gst_iterator_new_single(GST_TYPE_PAD, g_value_get_object(&other) ? &other : nullptr);
}

void set_up_frames_pad(GstPad* pad) {
  gst_pad_set_iterate_internal_links_function(pad, only_link);
  gst_pad_set_chain_function(pad, [](GstPad*, GstObject* element, GstBuffer* buffer) {
    return with_merger(element, GST_FLOW_ERROR,
                       [&](Merger& merger) { return merger.add_frame(BufferPtr(buffer)); });
  });
  gst_pad_set_event_full_function(pad, [](GstPad* own, GstObject* element, GstEvent* event) {
    return with_merger(element, GST_FLOW_ERROR, [&](Merger& merger) {
      if (merger.add_event(MiniObjectPtr<GstEvent>(event))) return GST_FLOW_OK;
      return GST_PAD_IS_FLUSHING(own) || GST_PAD_IS_FLUSHING(regions_state(element).source)
                 ? GST_FLOW_FLUSHING
                 : GST_FLOW_ERROR;
    });
  });
  gst_pad_set_query_function(pad, [](GstPad* own, GstObject* element, GstQuery* query) {
    GstPad* source = regions_state(element).source;
    if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS) {
      // A source asks this before its first frame, through any queue and however late it is linked.
      find_forks(element);
      return answer_with_caps_of_peer(own, source, query);
    }
    if (GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS) {
      find_forks(element);
      if (gst_pad_is_linked(source) == FALSE) return gst_pad_query_default(own, element, query);
    }
    return with_merger<gboolean>(element, FALSE,
                                 [&](Merger& merger) { return merger.ask_downstream(query); });
  });
}

gboolean side_query(GstPad* pad, GstObject* element, GstQuery* query) {
  switch (GST_QUERY_TYPE(query)) {
    case GST_QUERY_CAPS:
    case GST_QUERY_ACCEPT_CAPS:
      find_forks(element);
      return gst_pad_query_default(pad, element, query);
    case GST_QUERY_ALLOCATION:
      // A tee would otherwise make its source copy padded frames.
      gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
      return TRUE;
    default:
      return static_cast<gboolean>(GST_QUERY_TYPE(query) == GST_QUERY_DRAIN);
  }
}

GstPad* request_side_pad(GstElement* element, GstPadTemplate* kind, const gchar* name,
                         const GstCaps* /*caps*/) {
  return with_merger<GstPad*>(element, nullptr, [&](Merger& merger) -> GstPad* {
    GstPad* pad = new_side_pad(element, kind, name);
    if (pad == nullptr) return nullptr;
    gst_pad_set_iterate_internal_links_function(pad, only_link);
    gst_pad_set_query_function(pad, side_query);
    gst_pad_set_chain_function(pad, [](GstPad* own, GstObject* parent, GstBuffer* buffer) {
      const BufferPtr owned(buffer);
      return with_merger(parent, GST_FLOW_ERROR,
                         [&](Merger& each) { return each.add_side_buffer(own, buffer); });
    });
    gst_pad_set_event_function(pad, [](GstPad* own, GstObject* parent, GstEvent* event) {
      const MiniObjectPtr<GstEvent> owned(event);
      return tell_merger(parent, [&](Merger& each) { each.on_side_event(own, event); });
    });
    if (gst_element_add_pad(element, pad) == FALSE) return nullptr;
    merger.add_side(pad);
    gst_child_proxy_child_added(GST_CHILD_PROXY(element), G_OBJECT(pad), GST_PAD_NAME(pad));
    return pad;
  });
}

void release_side_pad(GstElement* element, GstPad* pad) {
  tell_merger(element, [&](Merger& merger) { merger.remove_side(pad); });
  gst_child_proxy_child_removed(GST_CHILD_PROXY(element), G_OBJECT(pad), GST_PAD_NAME(pad));
  gst_pad_set_active(pad, FALSE);
  gst_element_remove_pad(element, pad);
}

gboolean upstream_event(GstPad* /*pad*/, GstObject* element, GstEvent* event) {
  if (GST_EVENT_TYPE(event) != GST_EVENT_SEEK)
    return gst_pad_push_event(regions_state(element).sink, event);
  const MiniObjectPtr<GstEvent> owned(event);
  return with_merger<gboolean>(element, FALSE, [&](Merger& merger) { return merger.seek(event); });
}

gboolean upstream_query(GstPad* pad, GstObject* element, GstQuery* query) {
  GstPad* sink = regions_state(element).sink;
  if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS) return answer_with_caps_of_peer(pad, sink, query);
  if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY) return gst_pad_peer_query(sink, query);
  return tell_merger(element, [&](Merger& merger) {
    const Upstream upstream = merger.measure_upstream();
    // It holds as many frames as the pipeline's latency needs.
    gst_query_set_latency(query, static_cast<gboolean>(upstream.is_live),
                          merger.limits().steady_hold(upstream).count(), GST_CLOCK_TIME_NONE);
  });
}

gboolean activate_source_pad(GstPad* pad, GstObject* element, GstPadMode mode, gboolean is_active) {
  if (mode != GST_PAD_MODE_PUSH) return FALSE;
  if (is_active == FALSE) {
    tell_merger(element, [](Merger& merger) { merger.close(); });
    return gst_pad_stop_task(pad);
  }
  regions_state(element).reporter.rearm();
  tell_merger(element, [](Merger& merger) { merger.open(); });
  find_forks(element);
  const auto serve = [](gpointer own) {
    if (with_merger(own, false, [](Merger& merger) { return merger.serve(); })) return;
    tell_merger(own, [](Merger& merger) { merger.close(); });
    gst_pad_pause_task(regions_state(own).source);
  };
  return gst_pad_start_task(pad, serve, element, nullptr);
}

void set_limit(GObject* element, guint /*id*/, const GValue* value, GParamSpec* spec) {
  tell_merger(element, [&](Merger& merger) { merger.set_limit(spec->name, value); });
  const std::string_view name = spec->name;
  if (name != "latency" && name != "lead") return;
  gst_element_post_message(GST_ELEMENT(element), gst_message_new_latency(GST_OBJECT(element)));
  // It will hold another number of buffers.
  gst_pad_push_event(regions_state(element).sink, gst_event_new_reconfigure());
}

void gst_cl_regions_class_init(GstClRegionsClass* klass) {
  register_framing_meta();
  register_region_metas();
  GObjectClass* object_class = G_OBJECT_CLASS(klass);
  object_class->set_property = set_limit;
  object_class->get_property = [](GObject* element, guint, GValue* value, GParamSpec* spec) {
    tell_merger(element, [&](Merger& merger) { merger.limits().get(spec->name, value); });
  };
  guint id = 0;
  for (GParamSpec* spec : Limits::specs())
    g_object_class_install_property(object_class, ++id, spec);
  object_class->finalize = [](GObject* element) {
    delete &regions_state(element);
    G_OBJECT_CLASS(gst_cl_regions_parent_class)->finalize(element);
  };

  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(
      element_class, "Video region merger", "Filter/Metadata/Video",
      "Gives frames the boxes and masks that were found on other branches", "The clvideo project");
  add_pad_templates(element_class);
  element_class->request_new_pad = request_side_pad;
  element_class->release_pad = release_side_pad;
  element_class->change_state = [](GstElement* element, GstStateChange change) {
    const bool will_play = GST_STATE_TRANSITION_NEXT(change) == GST_STATE_PLAYING;
    tell_merger(element, [&](Merger& merger) { merger.set_playing(will_play); });
    return GST_ELEMENT_CLASS(gst_cl_regions_parent_class)->change_state(element, change);
  };
}

void gst_cl_regions_init(GstClRegions* self) {
  GstElement* element = &self->parent;
  const auto new_pad = [&](const char* name) {
    return gst_pad_new_from_template(gst_element_get_pad_template(element, name), name);
  };
  self->state = new RegionsState(element, new_pad("sink"), new_pad("src"));
  set_up_frames_pad(self->state->sink);
  GstPad* source = self->state->source;
  gst_pad_set_iterate_internal_links_function(source, only_link);
  gst_pad_set_event_function(source, upstream_event);
  gst_pad_set_query_function(source, upstream_query);
  gst_pad_set_activatemode_function(source, activate_source_pad);
  gst_element_add_pad(element, self->state->sink);
  gst_element_add_pad(element, source);
}

}  // namespace

GType regions_type() {
  return gst_cl_regions_get_type();
}

}  // namespace clvideo

// cltensor's GObject side: it hands each callback to a Batcher.
#include "elements/cltensor/element.hpp"

#include "elements/caps/caps_features.hpp"
#include "elements/cltensor/batcher.hpp"
#include "elements/cltensor/tensor_caps.hpp"
#include "elements/common/frames.hpp"
#include "elements/common/memory_choice.hpp"
#include "elements/detections/region_metas.hpp"
#include "elements/transform/held_events.hpp"

namespace clvideo {
namespace {

struct GstClTensor {
  GstElement parent;
  GstPad* sink;
  Batcher* batcher;
};
struct GstClTensorClass {
  GstElementClass parent;
};
G_DEFINE_TYPE(GstClTensor, gst_cl_tensor, GST_TYPE_ELEMENT)

// Runs `body`, turning an exception into an element error.
template <typename Result, typename Body>
Result with_batcher(gpointer element, Result on_failure, const Body& body) {
  Batcher& batcher = *static_cast<GstClTensor*>(element)->batcher;
  return batcher.reporter().guard(on_failure, [&]() -> Result { return body(batcher); });
}

GstFlowReturn take_frame(GstPad* /*pad*/, GstObject* element, GstBuffer* buffer) {
  const BufferPtr frame(buffer);
  return with_batcher(element, GST_FLOW_ERROR, [&](Batcher& batcher) {
    return batcher.reporter().has_failed() ? GST_FLOW_ERROR : batcher.take(frame.get());
  });
}

gboolean take_event(GstPad* pad, GstObject* element, GstEvent* event) {
  MiniObjectPtr<GstEvent> owned(event);
  const auto is_taken = with_batcher<gboolean>(element, FALSE, [&](Batcher& batcher) {
    const bool goes_on = !is_flagged(event, GST_EVENT_TYPE_SERIALIZED) || batcher.on_event(event);
    return goes_on ? gst_pad_event_default(pad, element, owned.release()) : TRUE;
  });
  // An application that pulls batches waits for the end, even if the last ones failed.
  if (owned && GST_EVENT_TYPE(owned.get()) == GST_EVENT_EOS)
    gst_pad_event_default(pad, element, owned.release());
  return is_taken;
}

gboolean answer_tensor_query(GstPad* pad, GstObject* element, GstQuery* query) {
  return with_batcher<gboolean>(element, FALSE, [&](Batcher& batcher) -> gboolean {
    switch (GST_QUERY_TYPE(query)) {
      case GST_QUERY_CAPS:
        answer_caps_query(query,
                          GST_PAD_IS_SINK(pad) ? CapsPtr(gst_pad_get_pad_template_caps(pad))
                                               : batcher.possible_output(),
                          batcher.link());
        return TRUE;
      case GST_QUERY_ALLOCATION:
        return static_cast<gboolean>(batcher.propose_allocation(query));
      case GST_QUERY_DRAIN:
        batcher.drain();
        break;
      case GST_QUERY_CONTEXT:
        if (batcher.link().answer(query)) return TRUE;
        break;
      case GST_QUERY_LATENCY:
        if (gst_pad_query_default(pad, element, query) == FALSE) return FALSE;
        add_latency(query, batcher.latency());
        return TRUE;
      default:
        break;
    }
    return gst_pad_query_default(pad, element, query);
  });
}

// The pads are inactive both times, so no other thread is in the Batcher.
GstStateChangeReturn change_tensor_state(GstElement* element, GstStateChange change) {
  const auto start = [](Batcher& batcher) {
    batcher.reporter().rearm();
    batcher.start();
    return true;
  };
  if (change == GST_STATE_CHANGE_READY_TO_PAUSED && !with_batcher(element, false, start))
    return GST_STATE_CHANGE_FAILURE;
  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS(gst_cl_tensor_parent_class)->change_state(element, change);
  if (change == GST_STATE_CHANGE_PAUSED_TO_READY) {
    with_batcher(element, false, [](Batcher& batcher) {
      batcher.stop();
      return true;
    });
  }
  return result;
}

void gst_cl_tensor_class_init(GstClTensorClass* klass) {
  register_region_metas();
  register_tensor_meta();
  GObjectClass* object = G_OBJECT_CLASS(klass);
  object->set_property = [](GObject* element, guint, const GValue* value, GParamSpec* spec) {
    with_batcher(element, false, [&](Batcher& batcher) {
      batcher.set_property(spec->name, value);
      return true;
    });
  };
  object->get_property = [](GObject* element, guint, GValue* value, GParamSpec* spec) {
    with_batcher(element, false, [&](Batcher& batcher) {
      batcher.get_property(spec->name, value);
      return true;
    });
  };
  object->finalize = [](GObject* element) {
    delete reinterpret_cast<GstClTensor*>(element)->batcher;
    G_OBJECT_CLASS(gst_cl_tensor_parent_class)->finalize(element);
  };
  guint id = 0;
  for (GParamSpec* spec : TensorProperties::specs())
    g_object_class_install_property(object, ++id, spec);

  GstElementClass* element = &klass->parent;
  gst_element_class_set_static_metadata(
      element, "OpenCL tensor maker", "Filter/Video/Tensor/Hardware",
      "Scales, converts and normalises frames or detections into a model's input",
      "The clvideo project");
  gst_element_class_add_pad_template(
      element,
      gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps_without_overlays().get()));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, any_tensor_caps().get()));
  element->change_state = change_tensor_state;
  element->query = [](GstElement* self, GstQuery* query) {
    if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT)
      return gst_pad_query(reinterpret_cast<GstClTensor*>(self)->sink, query);
    return GST_ELEMENT_CLASS(gst_cl_tensor_parent_class)->query(self, query);
  };
}

void gst_cl_tensor_init(GstClTensor* self) {
  const auto add_pad = [&](const char* name) {
    GstPad* pad =
        gst_pad_new_from_template(gst_element_get_pad_template(&self->parent, name), name);
    gst_pad_set_query_function(pad, answer_tensor_query);
    gst_element_add_pad(&self->parent, pad);
    return pad;
  };
  self->sink = add_pad("sink");
  gst_pad_set_chain_function(self->sink, take_frame);
  gst_pad_set_event_function(self->sink, take_event);
  self->batcher = new Batcher(&self->parent, G_OBJECT_GET_CLASS(self), add_pad("src"));
}

}  // namespace

GType tensor_type() {
  return gst_cl_tensor_get_type();
}

}  // namespace clvideo

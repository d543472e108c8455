// clredact: GStreamer's callbacks, which hand everything to a Redactor.
#include "elements/clredact/element.hpp"

#include "elements/caps/caps_features.hpp"
#include "elements/clredact/redactor.hpp"
#include "pipeline/reporter.hpp"

namespace clvideo {
namespace {

struct RedactState {
  explicit RedactState(GstElement* element) : reporter(element) {}

  Reporter reporter;
  std::optional<Redactor> redactor;
  std::optional<Error> error;  // that kept it from being made
};

struct GstClRedact {
  GstBin parent;
  RedactState* state;
};
struct GstClRedactClass {
  GstBinClass parent;
};
G_DEFINE_TYPE(GstClRedact, gst_cl_redact, GST_TYPE_BIN)

RedactState& redact_state(gpointer element) {
  return *static_cast<GstClRedact*>(element)->state;
}

template <typename Body>
bool tell_redactor(gpointer element, const Body& body) {
  RedactState& state = redact_state(element);
  return state.reporter.guard(false, [&] {
    if (state.error) throw Error(*state.error);
    body(*state.redactor);
    return true;
  });
}

GstStateChangeReturn change_redact_state(GstElement* element, GstStateChange change) {
  if (change == GST_STATE_CHANGE_READY_TO_PAUSED) {
    redact_state(element).reporter.rearm();
    if (!tell_redactor(element, [](Redactor& redactor) { redactor.start(); }))
      return GST_STATE_CHANGE_FAILURE;
  }
  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS(gst_cl_redact_parent_class)->change_state(element, change);
  if (GST_STATE_TRANSITION_NEXT(change) <= GST_STATE_READY)
    tell_redactor(element, [](Redactor& redactor) { redactor.stop(); });
  return result;
}

void gst_cl_redact_class_init(GstClRedactClass* klass) {
  GObjectClass* object_class = G_OBJECT_CLASS(klass);
  object_class->set_property = [](GObject* element, guint, const GValue* value, GParamSpec* spec) {
    tell_redactor(element, [&](Redactor& redactor) { redactor.set_property(spec->name, value); });
  };
  object_class->get_property = [](GObject* element, guint, GValue* value, GParamSpec* spec) {
    tell_redactor(element, [&](Redactor& redactor) { redactor.get_property(spec->name, value); });
  };
  guint id = 0;
  for (GParamSpec* spec : Redactor::specs())
    g_object_class_install_property(object_class, ++id, spec);
  object_class->finalize = [](GObject* element) {
    delete &redact_state(element);
    G_OBJECT_CLASS(gst_cl_redact_parent_class)->finalize(element);
  };
  Handler::add_signals(G_TYPE_FROM_CLASS(klass), [](GstElement* element) -> Handler& {
    return redact_state(element).redactor->handler();
  });

  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(
      element_class, "OpenCL video redaction", "Filter/Effect/Video/Hardware",
      "Finds faces, or whatever another detector finds, and covers them with OpenCL",
      "The clvideo project");
  // Other memories are let in as far as clblur, whose error names the element to put in front.
  for (const auto& [name, direction, memories] :
       {std::tuple("sink", GST_PAD_SINK, Memories::all_and_others),
        {"src", GST_PAD_SRC, Memories::all}}) {
    gst_element_class_add_pad_template(
        element_class,
        gst_pad_template_new(name, direction, GST_PAD_ALWAYS, template_caps(memories).get()));
  }
  element_class->change_state = change_redact_state;
}

void gst_cl_redact_init(GstClRedact* self) {
  self->state = new RedactState(GST_ELEMENT(self));
  try {
    self->state->redactor.emplace(&self->parent);
  } catch (...) {
    self->state->error = current_error();
  }
}

}  // namespace

GType redact_type() {
  return gst_cl_redact_get_type();
}

}  // namespace clvideo

#include "elements/caps/invitation.hpp"

#include "elements/caps/refused_caps.hpp"

namespace clvideo {
namespace {

bool is_plain_video(const GstStructure* /*fields*/, const GstCapsFeatures* features) {
  return is_handled(features) && !has_overlays(features);
}

bool names_overlays(const GstStructure* /*fields*/, const GstCapsFeatures* features) {
  return has_overlays(features);
}

bool has_some(const CapsPtr& caps) {
  return gst_caps_is_empty(caps.get()) == FALSE;
}

bool has_plain_video(GstCaps* caps) {
  static GstCaps* const plain = [] {
    GstCaps* made = only(template_caps(Memories::all).get(), is_plain_video).release();
    GST_MINI_OBJECT_FLAG_SET(made, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    return made;
  }();
  return gst_caps_can_intersect(caps, plain) != FALSE;
}

CapsPtr filtered(CapsPtr caps, GstCaps* filter) {
  if (filter == nullptr) return caps;
  return CapsPtr(gst_caps_intersect_full(filter, caps.get(), GST_CAPS_INTERSECT_FIRST));
}

CapsPtr caps_beyond(GstPad* pad) {
  return CapsPtr(gst_pad_peer_query_caps(pad, nullptr));
}

}  // namespace

Invitation::Invitation(GstElement* element, OverlayUse overlays,
                       std::function<CapsPtr(GstCaps*)> possible)
    : sink_(GST_PAD(element->sinkpads->data)),
      source_(GST_PAD(element->srcpads->data)),
      overlays_(overlays),
      possible_(std::move(possible)) {}

CapsPtr Invitation::answer(GstCaps* filter) const {
  CapsPtr possible = possible_(filter);
  if (!has_some(possible) || filter == nullptr) {
    const CapsPtr hopeless = has_some(possible) ? hopeless_beside(possible) : hopeless_input();
    if (hopeless) return filtered(CapsPtr(gst_caps_ref(hopeless.get())), filter);
  }
  CapsPtr plain = only(possible.get(), is_plain_video);
  if (gst_caps_get_size(plain.get()) == gst_caps_get_size(possible.get())) return possible;
  const CapsPtr upstream = caps_beyond(sink_);
  if (gst_caps_is_any(upstream.get()) != FALSE || !has_plain_video(upstream.get())) return possible;
  const CapsPtr downstream = caps_beyond(source_);
  if (!has_plain_video(downstream.get())) return possible;
  if (overlays_ == OverlayUse::refused ||
      (overlays_ == OverlayUse::passed && !has_some(only(downstream.get(), names_overlays))))
    return plain;
  return only(possible.get(), [](auto*, auto* features) { return is_handled(features); });
}

CapsPtr Invitation::hopeless_input() const {
  return hopeless_beside(possible_(nullptr));
}

CapsPtr Invitation::hopeless_beside(const CapsPtr& possible) const {
  CapsPtr upstream = caps_beyond(sink_);
  if (gst_caps_is_any(upstream.get()) != FALSE ||
      gst_caps_can_intersect(upstream.get(), possible.get()) != FALSE)
    return nullptr;
  upstream = filtered(std::move(upstream), curable_caps(source_, true).get());
  return has_some(upstream) ? std::move(upstream) : nullptr;
}

CapsPtr Invitation::with_hopeless_caps(CapsPtr possible, GstPadDirection direction,
                                       GstCaps* filter) const {
  CapsPtr more(gst_caps_copy(possible.get()));
  for (guint i = 0; i < gst_caps_get_size(more.get()); ++i)
    gst_structure_remove_field(gst_caps_get_structure(more.get(), i), "interlace-mode");
  if (direction == GST_PAD_SINK) {
    gst_caps_append(more.get(), curable_caps(source_, false).release());
  } else if (const CapsPtr upstream = caps_beyond(sink_);
             !has_plain_video(upstream.get()) ||
             gst_caps_is_subset(upstream.get(), formats_lacking_from(source_).get()) != FALSE) {
    gst_caps_append(more.get(), template_caps(Memories::own).release());
  }
  return filtered(CapsPtr(gst_caps_merge(possible.release(), more.release())), filter);
}

}  // namespace clvideo

#include "elements/metas/rotation_tag.hpp"

#include "pipeline/holders.hpp"

namespace clvideo {

RotationTag RotationTag::on(GstPad* pad) {
  RotationTag tag;
  for (guint index = 0;; ++index) {
    const MiniObjectPtr<GstEvent> event(gst_pad_get_sticky_event(pad, GST_EVENT_TAG, index));
    if (!event) return tag;
    tag.on_event(event.get());
  }
}

bool RotationTag::on_event(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START && is_of_stream_) *this = {};
  if (GST_EVENT_TYPE(event) != GST_EVENT_TAG) return false;
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event, &tags);
  if (gst_video_orientation_from_tag(tags, &method_) == FALSE) return false;
  is_of_stream_ = gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_STREAM;
  return true;
}

}  // namespace clvideo

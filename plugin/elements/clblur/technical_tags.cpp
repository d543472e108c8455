#include "elements/clblur/technical_tags.hpp"

#include <array>

namespace clvideo {

MiniObjectPtr<GstEvent> with_only_technical_tags(GstEvent* tag_event) {
  constexpr std::array technical{GST_TAG_IMAGE_ORIENTATION, GST_TAG_LANGUAGE_CODE,
                                 GST_TAG_LANGUAGE_NAME,     GST_TAG_CODEC,
                                 GST_TAG_VIDEO_CODEC,       GST_TAG_BITRATE,
                                 GST_TAG_NOMINAL_BITRATE,   GST_TAG_MINIMUM_BITRATE,
                                 GST_TAG_MAXIMUM_BITRATE};
  GstTagList* all = nullptr;
  gst_event_parse_tag(tag_event, &all);
  GstTagList* kept = gst_tag_list_new_empty();
  gst_tag_list_set_scope(kept, gst_tag_list_get_scope(all));
  for (const char* tag : technical) {
    if (const GValue* value = gst_tag_list_get_value_index(all, tag, 0))
      gst_tag_list_add_value(kept, GST_TAG_MERGE_REPLACE, tag, value);
  }
  return MiniObjectPtr<GstEvent>(gst_event_new_tag(kept));
}

}  // namespace clvideo

#include "elements/cldeinterlace/field_metas.hpp"

#include "elements/detections/detections.hpp"
#include "elements/metas/metas.hpp"

namespace clvideo {
namespace {

constexpr size_t kMiddleField = Deinterlace::kFields / 2;

// By the buffer's word, or else the caps', or else the step to a neighbouring frame.
GstClockTime duration_of(const FieldQueue::Neighbourhood& around) {
  const QueuedField& field = *around[kMiddleField];
  const GstBuffer* buffer = field.frame->buffer.get();
  const GstVideoInfo& info = field.frame->stream->info;
  if (GST_BUFFER_DURATION_IS_VALID(buffer)) return GST_BUFFER_DURATION(buffer);
  if (info.fps_n > 0)
    return std::llround(field.usual_length * GST_SECOND * info.fps_d / info.fps_n);
  for (const size_t index : {3, 4, 1, 0}) {
    const QueuedField* other = around.at(index);
    if (other == nullptr || other->frame == field.frame || !GST_BUFFER_PTS_IS_VALID(buffer) ||
        !GST_BUFFER_PTS_IS_VALID(other->frame->buffer.get()))
      continue;
    return std::abs(
        GST_CLOCK_DIFF(GST_BUFFER_PTS(buffer), GST_BUFFER_PTS(other->frame->buffer.get())));
  }
  return GST_CLOCK_TIME_NONE;
}

void set_times(GstBuffer* result, const FieldQueue::Neighbourhood& around) {
  const QueuedField& field = *around[kMiddleField];
  const int index = field.output.value_or(0);
  const GstClockTime start = GST_BUFFER_PTS(field.frame->buffer.get());
  GstClockTime duration = duration_of(around);
  if (!GST_CLOCK_TIME_IS_VALID(duration)) {
    GST_BUFFER_PTS(result) = index == 0 ? start : GST_CLOCK_TIME_NONE;
    return;
  }
  if (field.is_half_shown) duration *= 2;
  const auto after = [&](int frames) {
    return gst_util_uint64_scale_int(duration, frames, field.outputs);
  };
  GST_BUFFER_PTS(result) = GST_CLOCK_TIME_IS_VALID(start) ? start + after(index) : start;
  GST_BUFFER_DURATION(result) = after(index + 1) - after(index);
}

void count_in_new_frames(GstVideoTimeCode& code, int index, bool doubles_rate) {
  if ((code.config.flags & GST_VIDEO_TIME_CODE_FLAGS_INTERLACED) != 0 && code.field_count == 2)
    index = 1;
  code.config.flags =
      static_cast<GstVideoTimeCodeFlags>(code.config.flags & ~GST_VIDEO_TIME_CODE_FLAGS_INTERLACED);
  code.field_count = 0;
  if (!doubles_rate) return;
  code.config.fps_n *= 2;
  code.frames = 2 * code.frames + std::min(index, 1);
}

// Ancillary data, which may hold captions, is newer than the oldest GStreamer that is supported.
bool is_caption(const GstMeta* meta) {
  return meta->info->api == GST_VIDEO_CAPTION_META_API_TYPE ||
         std::string_view(g_type_name(meta->info->api)) == "GstAncillaryMetaAPI";
}

// A trace of what the other frame shows can be in this one.
void add_regions_of(GstBuffer* neighbour, GstBuffer* result, Size size) {
  Findings findings = findings_in(neighbour);
  if (findings.doubt) mark_unknown(result, *findings.doubt);
  for (Detection& each : findings.detections) each.is_copy = true;
  add_detections(result, findings.detections, Rect::of(size));
}

}  // namespace

void label_frame(GstBuffer* result, const FieldQueue::Neighbourhood& around, bool is_blend,
                 bool doubles_rate) {
  const QueuedField& field = *around[kMiddleField];
  GstBuffer* source = field.frame->buffer.get();
  gst_buffer_copy_into(result, source, GST_BUFFER_COPY_FLAGS, 0, -1);
  GST_BUFFER_FLAG_UNSET(result, GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF |
                                    GST_VIDEO_BUFFER_FLAG_RFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  GST_BUFFER_FLAG_UNSET(result, GST_BUFFER_FLAG_DISCONT);
  set_times(result, around);
  copy_metas(source, result);
  if (GstVideoTimeCodeMeta* meta = gst_buffer_get_video_time_code_meta(result))
    count_in_new_frames(meta->tc, field.output.value_or(0), doubles_rate);
  if (field.output > 0) {
    const auto drop_caption = [](GstBuffer*, GstMeta** meta, gpointer) -> gboolean {
      if (is_caption(*meta)) *meta = nullptr;
      return TRUE;
    };
    gst_buffer_foreach_meta(result, drop_caption, nullptr);
  }
  for (const QueuedField* other : {around[kMiddleField - 1], around[kMiddleField + 1]}) {
    if (is_blend && other != nullptr && other->frame != field.frame)
      add_regions_of(other->frame->buffer.get(), result, field.frame->picture.size);
  }
}

void copy_captions(GstBuffer* from, GstBuffer* to) {
  GstMetaTransformCopy whole{FALSE, 0, static_cast<gsize>(-1)};
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &position)) {
    if (is_caption(meta))
      meta->info->transform_func(to, meta, from, _gst_meta_transform_copy, &whole);
  }
}

}  // namespace clvideo

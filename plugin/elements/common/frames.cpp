#include "elements/common/frames.hpp"

#include "elements/metas/metas.hpp"
#include "memory/formats/buffer_layout.hpp"

namespace clvideo {
namespace {

Scan scan_of(GstBuffer* buffer, const Stream& stream) {
  if (stream.info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED) {
    return GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED) ? Scan::interleaved
                                                                            : Scan::progressive;
  }
  const bool bottom = stream.picture.is_one_field() && GST_VIDEO_BUFFER_IS_BOTTOM_FIELD(buffer);
  return bottom ? Scan::bottom_field : stream.picture.scan;
}

}  // namespace

InputFrame stored_frame(GstBuffer* buffer, const Stream& stream) {
  Picture picture = stream.picture;
  picture.size = stored_size(buffer, stream.info);
  picture.scan = scan_of(buffer, stream);
  picture.has_spare_chroma_row =
      picture.scan == Scan::interleaved && holds_spare_chroma_row(buffer, stream.info);
  return {buffer, &stream, picture, {}};
}

InputFrame part_of(InputFrame frame, const Rect& area) {
  frame.picture.size = area.size();
  frame.origin = {frame.origin.x + area.x.begin, frame.origin.y + area.y.begin};
  if (frame.picture.packed_at) frame.picture.packed_at = frame.origin;
  return frame;
}

Picture output_picture(const Stream& output, Scan scan) {
  Picture picture = output.picture;
  picture.scan = scan;
  picture.has_spare_chroma_row = scan == Scan::interleaved && !output.memory->is_external() &&
                                 has_room_for_spare_chroma_row(output.info);
  return picture;
}

GstClockTime frame_duration(const GstVideoInfo& info) {
  return info.fps_n > 0 ? gst_util_uint64_scale_int_ceil(GST_SECOND, info.fps_d, info.fps_n)
                        : GST_SECOND / 25;
}

void add_latency(GstQuery* query, GstClockTime own) {
  gboolean is_live = FALSE;
  GstClockTime least = 0;
  GstClockTime most = 0;
  gst_query_parse_latency(query, &is_live, &least, &most);
  gst_query_set_latency(query, is_live, least + own,
                        GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
}

void carry_over(const InputFrame& from, GstBuffer* result, const Stream& output,
                const FrameChange& change) {
  const auto timing =
      static_cast<GstBufferCopyFlags>(GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS);
  gst_buffer_copy_into(result, from.buffer, timing, 0, -1);
  if (change.swaps_fields) {
    GST_BUFFER_FLAGS(result) ^= GST_VIDEO_BUFFER_FLAG_TFF;
    if (GST_VIDEO_INFO_FIELD_ORDER(&output.info) == GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST)
      GST_BUFFER_FLAG_UNSET(result, GST_VIDEO_BUFFER_FLAG_TFF);
  }
  if (change.moved) {
    move_metas(from.buffer, result,
               {*change.moved, &from.stream->info, &output.info, change.backdrop});
    if (change.shown != Rect::of(output.picture.size)) add_crop_meta(result, change.shown);
  } else {
    copy_metas(from.buffer, result);
  }
  if (!change.draws_overlays) return;
  while (GstMeta* drawn = gst_buffer_get_meta(result, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE))
    gst_buffer_remove_meta(result, drawn);
}

}  // namespace clvideo

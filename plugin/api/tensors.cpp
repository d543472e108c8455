// Opens a source, and pulls batches from it.
#include <cmath>

#include "api/tensor_pipeline.hpp"
#include "pipeline/reporter.hpp"

using namespace clvideo;

struct GstClvideoTensors : TensorPipeline {
  using TensorPipeline::TensorPipeline;
};

namespace {

class MappedBatch : public GstClvideoBatch {
 public:
  MappedBatch(GstSample* sample, const MemoryKind& memory)
      : GstClvideoBatch{}, buffer_(gst_buffer_ref(gst_sample_get_buffer(sample))) {
    const GstStructure* caps = gst_caps_get_structure(gst_sample_get_caps(sample), 0);
    type = g_intern_string(gst_structure_get_string(caps, "types"));
    g_auto(GStrv) dimensions = g_strsplit(gst_structure_get_string(caps, "dimensions"), ":", 4);
    for (int i = 1; i < 4; ++i) shape[i] = std::stoi(dimensions[3 - i]);

    const GstStructure* meta = gst_custom_meta_get_structure(
        gst_buffer_get_custom_meta(buffer_.get(), "GstClvideoTensorMeta"));
    const GValue* all = gst_structure_get_value(meta, "items");
    shape[0] = gst_value_array_get_size(all);
    for (guint i = 0; i < shape[0]; ++i)
      items_.push_back(item_of(gst_value_get_structure(gst_value_array_get_value(all, i)),
                               gst_sample_get_segment(sample)));
    items = items_.data();

    is_cuda = static_cast<gboolean>(memory.is_external());
    if (gst_buffer_map(buffer_.get(), &map_,
                       static_cast<GstMapFlags>(GST_MAP_READ | memory.in_place_flag())) == FALSE)
      throw Error(Failure::device,
                  "The device failed to make a batch. Run gst-clvideo-info --self-test.");
    data = map_.data;
  }
  ~MappedBatch() { gst_buffer_unmap(buffer_.get(), &map_); }
  MappedBatch(const MappedBatch&) = delete;
  MappedBatch& operator=(const MappedBatch&) = delete;

 private:
  static GstClvideoItem item_of(const GstStructure* fields, const GstSegment* segment) {
    GstClvideoItem item{};
    guint64 timestamp = GST_CLOCK_TIME_NONE;
    gst_structure_get(fields, "timestamp", G_TYPE_UINT64, &timestamp, "source-width", G_TYPE_INT,
                      &item.source_width, "source-height", G_TYPE_INT, &item.source_height,
                      nullptr);
    item.time = gst_segment_to_stream_time(segment, GST_FORMAT_TIME, timestamp);
    gdouble* term = item.to_source;
    for (const char* name : {"xx", "xy", "x0", "yx", "yy", "y0"})
      gst_structure_get_double(fields, name, term++);
    return item;
  }

  BufferPtr buffer_;
  GstMapInfo map_{};
  std::vector<GstClvideoItem> items_;
};

}  // namespace

GstClvideoTensors* gst_clvideo_tensors_open(const gchar* source, const gchar* const* settings,
                                            GError** error) {
  g_return_val_if_fail(source != nullptr, nullptr);
  if (gst_init_check(nullptr, nullptr, error) == FALSE) return nullptr;
  return guard<GstClvideoTensors*>(error, nullptr,
                                   [&] { return new GstClvideoTensors(source, settings); });
}

GstClvideoBatch* gst_clvideo_tensors_pull(GstClvideoTensors* tensors, GstClockTime timeout,
                                          GError** error) {
  g_return_val_if_fail(tensors != nullptr, nullptr);
  return guard<GstClvideoBatch*>(error, nullptr, [&] {
    const MiniObjectPtr<GstSample> sample = tensors->pull(timeout);
    return sample ? new MappedBatch(sample.get(), tensors->memory()) : nullptr;
  });
}

gboolean gst_clvideo_tensors_has_ended(GstClvideoTensors* tensors) {
  g_return_val_if_fail(tensors != nullptr, TRUE);
  return static_cast<gboolean>(tensors->has_ended());
}

void gst_clvideo_tensors_close(GstClvideoTensors* tensors) {
  delete tensors;
}

void gst_clvideo_batch_free(GstClvideoBatch* batch) {
  delete static_cast<MappedBatch*>(batch);
}

#include "elements/cltensor/tensor_caps.hpp"

#include "base/text.hpp"

namespace clvideo {

CapsPtr any_tensor_caps() {
  CapsPtr caps(gst_caps_new_empty());
  for (const MemoryKind& memory : memory_kinds()) {
    if (memory.is_on_device() && !memory.is_external()) continue;
    gst_caps_append(
        caps.get(),
        gst_caps_from_string(
            text("other/tensors(", memory.feature(), "),format=static,num_tensors=1").c_str()));
  }
  return caps;
}

CapsPtr tensor_caps(const TensorProperties& settings, const GstVideoInfo* input) {
  const auto& [size, is_planar, type, order] = settings.shape;
  const int channels = settings.shape.channels();
  const std::string dimensions =
      is_planar ? text(size.width, ':', size.height, ':', channels, ':', settings.batch)
                : text(channels, ':', size.width, ':', size.height, ':', settings.batch);
  CapsPtr caps = any_tensor_caps();
  gst_caps_set_simple(caps.get(), "types", G_TYPE_STRING,
                      type == SampleType::u8    ? "uint8"
                      : type == SampleType::f16 ? "float16"
                                                : "float32",
                      "dimensions", G_TYPE_STRING, dimensions.c_str(), nullptr);
  if (input == nullptr) return caps;
  int buffers = 0;
  int seconds = 1;
  if (settings.roi.empty())
    gst_util_fraction_multiply(input->fps_n, input->fps_d, 1, settings.batch, &buffers, &seconds);
  gst_caps_set_simple(caps.get(), "framerate", GST_TYPE_FRACTION, buffers, seconds, nullptr);
  return caps;
}

Stream carrier_of(const PlaneShape& dense, const MemoryKind& memory) {
  const size_t pixels = divide_up<size_t>(dense.row_bytes() * dense.rows, 4);
  const size_t width = pixels <= size_t{1024} * kMaxSide ? 1024 : 8192;
  const CapsPtr caps(
      gst_caps_from_string(text("video/x-raw(", memory.feature(), "),format=RGBA,width=", width,
                                ",height=", divide_up(pixels, width))
                               .c_str()));
  Stream stream(caps.get());
  stream.dense = dense;
  return stream;
}

}  // namespace clvideo

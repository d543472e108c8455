#include "support/merger.hpp"

namespace clvideo::test {

BufferPtr at(int milliseconds, BufferPtr buffer) {
  GST_BUFFER_PTS(buffer.get()) = milliseconds * GST_MSECOND;
  return buffer;
}

Merger::Merger(const std::string& properties, const std::string& caps, const char* side_pad,
               const std::string& side_caps, bool is_live)
    : main_("clregions " + properties, caps),
      side_(gst_harness_new_with_element(main_.element(), side_pad, nullptr)) {
  for (GstHarness* each : {main_.get(), side_})
    gst_harness_set_live(each, static_cast<gboolean>(is_live));
  gst_harness_use_testclock(main_.get());
  gst_harness_set_src_caps_str(side_, side_caps.c_str());
}

BufferPtr Merger::pull() const {
  BufferPtr frame(gst_harness_pull(main_.get()));
  if (!frame) throw std::runtime_error("clregions gave no frame");
  return frame;
}

BufferPtr with_mask(const Image& frame, const Image& mask) {
  const Merger merger("", frame.caps(), "mask_0", mask.caps());
  merger.push_side(at(0, mask.to_buffer()));
  merger.push(at(0, frame.to_buffer()));
  return merger.pull();
}

}  // namespace clvideo::test

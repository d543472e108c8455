// One element between two pads of our own, so that the self-test needs no plugin.
#pragma once

#include <gst/video/video.h>

#include <string>

#include "pipeline/holders.hpp"

namespace clvideo::info {

// Each function throws an Error with the element's own message if it fails.
class LoneElement {
 public:
  explicit LoneElement(const std::string& description);
  LoneElement(const LoneElement&) = delete;
  LoneElement& operator=(const LoneElement&) = delete;
  ~LoneElement();

  void start(const GstVideoInfo& input, const GstVideoInfo& output);
  // From the pool that the element offers.
  BufferPtr pooled_frame();
  BufferPtr filter(BufferPtr frame);
  // `step` names what failed, in case the element has not said why.
  void require(bool succeeded, const char* step) const;

 private:
  ObjectPtr<GstBus> bus_{gst_bus_new()};
  ObjectPtr<GstElement> element_;
  ObjectPtr<GstPad> feed_;
  ObjectPtr<GstPad> drain_;
  ObjectPtr<GstBufferPool> pool_;
  BufferPtr result_;
};

}  // namespace clvideo::info

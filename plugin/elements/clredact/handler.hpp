// An application's own model, as a handler of clredact's `detect` signal.
#pragma once

#include <gst/gst.h>

#include <functional>
#include <mutex>

#include "elements/detections/detections.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

// Thread-safe.
class Handler {
 public:
  // `find` gives the Handler of an element of that class.
  static void add_signals(GType type, Handler& (*find)(GstElement*));

  explicit Handler(GstElement* element) : element_(element) {}

  bool is_connected() const;
  // Emits `detect` for a picture on its way out of `pad`, and gives it what was found.
  BufferPtr detect_in(BufferPtr picture, GstPad* pad);

 private:
  // If `make` throws, the frame is unknown.
  void add(const std::function<Detection()>& make) noexcept;

  GstElement* element_;
  std::mutex mutex_;
  std::optional<Findings> findings_;  // while `detect` is being emitted
};

}  // namespace clvideo

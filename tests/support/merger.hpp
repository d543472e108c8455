#pragma once

#include "support/harness.hpp"

namespace clvideo::test {

BufferPtr at(int milliseconds, BufferPtr buffer);

// A clregions with one side pad, pushed and pulled by hand.
class Merger {
 public:
  Merger(const std::string& properties, const std::string& caps, const char* side_pad,
         const std::string& side_caps, bool is_live = false);
  ~Merger() { gst_harness_teardown(side_); }
  Merger(const Merger&) = delete;
  Merger& operator=(const Merger&) = delete;

  const Harness& main() const { return main_; }
  GstHarness* side() const { return side_; }
  void push(BufferPtr frame) const { gst_harness_push(main_.get(), frame.release()); }
  void push_side(BufferPtr buffer) const { gst_harness_push(side_, buffer.release()); }
  void end_side() const { gst_harness_push_event(side_, gst_event_new_eos()); }
  // Waits for it, and throws if none comes.
  BufferPtr pull() const;

 private:
  Harness main_;
  GstHarness* side_;
};

// The frame, as clregions gives it a mask of the type "mask".
BufferPtr with_mask(const Image& frame, const Image& mask);

}  // namespace clvideo::test

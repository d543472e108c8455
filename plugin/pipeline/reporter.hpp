// The edge between exceptions and GStreamer's error messages.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <mutex>

#include "compute/device/opencl.hpp"

namespace clvideo {

GstDebugCategory* debug_category();
#define GST_CAT_DEFAULT ::clvideo::debug_category()

void set_gerror(GError** destination, const Error& error);
// From the exception that is being handled.
void set_current_gerror(GError** destination) noexcept;
enum class WarningOf { settings, stream };
void post_warning(GstElement* element, const std::string& message,
                  WarningOf cause = WarningOf::settings);

// Posts errors from an element, for as long as it lives. Its frames keep this longer.
class Reporter {
 public:
  explicit Reporter(GstElement* element) { g_weak_ref_init(&element_, element); }
  ~Reporter() { g_weak_ref_clear(&element_); }
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;

  // One failure shows in several places, so only the first is posted until rearm().
  void post(const Error& error);
  void rearm() { posted_ = false; }
  // Until then the element takes no frames, because the stream would have a hole.
  bool has_failed();

  // Every callback from C goes through this.
  template <typename Result, typename Body>
  Result guard(Result on_failure, const Body& body) noexcept {
    try {
      return body();
    } catch (...) {
      post_current();
      return on_failure;
    }
  }

 private:
  void post_current() noexcept;
  std::unique_lock<std::recursive_timed_mutex> await_other_posts();

  GWeakRef element_{};
  std::atomic<bool> posted_ = false;
  std::recursive_timed_mutex posting_;
};

// The same for the library's functions.
template <typename Result, typename Body>
Result guard(GError** error, Result on_failure, const Body& body) noexcept {
  try {
    return body();
  } catch (...) {
    set_current_gerror(error);
    return on_failure;
  }
}

}  // namespace clvideo

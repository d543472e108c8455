// Thin C++17 holders over clvideo.h, which documents the behaviour. Failures throw
// gst::clvideo::Error. SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "clvideo.h"

namespace gst::clvideo {

class Error : public std::runtime_error {
 public:
  explicit Error(const GError& error)
      : std::runtime_error(error.message), domain_(error.domain), code_(error.code) {}

  GQuark domain() const { return domain_; }
  int code() const { return code_; }

 private:
  GQuark domain_;
  int code_;
};

namespace detail {

template <typename Function, typename... Arguments>
auto call(Function function, Arguments... arguments) {
  GError* error = nullptr;
  auto result = function(arguments..., &error);
  const std::unique_ptr<GError, decltype(&g_error_free)> owned(error, g_error_free);
  if (owned) throw Error(*owned);
  return result;
}

}  // namespace detail

class Context {
 public:
  explicit Context(const char* device = nullptr)
      : context_(detail::call(gst_clvideo_context_new, device), gst_object_unref) {}
  Context(cl_context context, cl_device_id device)
      : context_(detail::call(gst_clvideo_context_new_wrapped, context, device), gst_object_unref) {
  }
  explicit Context(GstElement* element)
      : context_(detail::call(gst_clvideo_context_from_element, element), gst_object_unref) {}

  GstClvideoContext* get() const { return context_.get(); }
  cl_context opencl_context() const { return gst_clvideo_context_get_cl_context(get()); }
  cl_device_id opencl_device() const { return gst_clvideo_context_get_cl_device(get()); }
  const char* device_name() const { return gst_clvideo_context_get_device_name(get()); }

  void give_to(GstElement* pipeline) const {
    GstContext* shared = gst_clvideo_context_to_gst_context(get());
    gst_element_set_context(pipeline, shared);
    gst_context_unref(shared);
  }

 private:
  std::shared_ptr<GstClvideoContext> context_;
};

class Frame {
 public:
  // Runs on any thread, and must not throw.
  using Released = std::function<void()>;

  Frame(const Context& context, void* pixels, const GstVideoInfo& info, GstClvideoFrameMode mode,
        Released released = {}, GstClvideoFrameFlags flags = GST_CLVIDEO_FRAME_FLAG_NONE) {
    make(std::move(released), gst_clvideo_frame_new, context.get(), pixels, &info, mode, flags);
  }
  Frame(const Context& context, void* pixels, guint width, guint height, gsize stride,
        guint element_size, GstClvideoFrameMode mode, Released released = {},
        GstClvideoFrameFlags flags = GST_CLVIDEO_FRAME_FLAG_NONE) {
    make(std::move(released), gst_clvideo_frame_new_raw, context.get(), pixels, width, height,
         stride, element_size, mode, flags);
  }

  GstBuffer* get() const { return buffer_.get(); }
  // For a function that takes the reference, such as gst_app_src_push_buffer().
  GstBuffer* release() { return buffer_.release(); }
  GstClvideoFrameMode mode() const { return gst_clvideo_frame_get_mode(get()); }
  void copy_back() const { detail::call(gst_clvideo_frame_copy_back, get()); }

 private:
  struct Unref {
    void operator()(GstBuffer* buffer) const { gst_buffer_unref(buffer); }
  };

  static void notify(gpointer data) {
    const std::unique_ptr<Released> released(static_cast<Released*>(data));
    if (*released) (*released)();
  }

  template <typename... Arguments>
  void make(Released released, Arguments... arguments) {
    auto owned = std::make_unique<Released>(std::move(released));
    buffer_.reset(detail::call(arguments..., notify, owned.get()));
    static_cast<void>(owned.release());
  }

  std::unique_ptr<GstBuffer, Unref> buffer_;
};

// When it goes out of scope, later users wait for all that is on the queue.
class Access {
 public:
  Access(GstBuffer* buffer, cl_command_queue queue, GstMapFlags flags) {
    detail::call(gst_clvideo_access_begin, buffer, queue, flags, &access_);
  }
  ~Access() {
    if (!ended_) gst_clvideo_access_end(&access_, nullptr, nullptr);
  }
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;

  const GstClvideoAccess& operator*() const { return access_; }
  const GstClvideoAccess* operator->() const { return &access_; }
  void end(cl_event done = nullptr) {
    ended_ = true;
    detail::call(gst_clvideo_access_end, &access_, done);
  }

 private:
  GstClvideoAccess access_{};
  bool ended_ = false;
};

using Batch = std::unique_ptr<GstClvideoBatch, decltype(&gst_clvideo_batch_free)>;

class Tensors {
 public:
  explicit Tensors(const std::string& source, const std::vector<std::string>& settings = {})
      : tensors_(nullptr, gst_clvideo_tensors_close) {
    std::vector<const char*> list(settings.size() + 1);
    for (size_t i = 0; i < settings.size(); ++i) list[i] = settings[i].c_str();
    tensors_.reset(detail::call(gst_clvideo_tensors_open, source.c_str(), list.data()));
  }

  // Null at the end, or when the time is up.
  Batch pull(GstClockTime timeout = GST_CLOCK_TIME_NONE) {
    return {detail::call(gst_clvideo_tensors_pull, tensors_.get(), timeout),
            gst_clvideo_batch_free};
  }
  bool has_ended() const { return gst_clvideo_tensors_has_ended(tensors_.get()) != FALSE; }

 private:
  std::unique_ptr<GstClvideoTensors, decltype(&gst_clvideo_tensors_close)> tensors_;
};

}  // namespace gst::clvideo

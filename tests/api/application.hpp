// What an application brings to the library: pixels, a queue and kernels of its own.
#pragma once

#include <gmock/gmock.h>

#include <future>
#include <span>

#include "compute/device/opencl.hpp"
#include "gst/clvideo/clvideo.hpp"
#include "support/accuracy.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {

namespace api = gst::clvideo;

// The mode that a frame on aligned pixels should get, going by the driver's own word.
GstClvideoFrameMode mode_granted(const api::Context& context, GstClvideoFrameMode wanted);
std::string on_device(const std::string& caps);

// A suite that runs once for each mode that can be asked for.
class InEitherMode : public testing::TestWithParam<GstClvideoFrameMode> {
 protected:
  api::Context context_;
};
#define INSTANTIATE_FOR_EITHER_MODE(Suite)                                                        \
  INSTANTIATE_TEST_SUITE_P(Modes, Suite,                                                          \
                           testing::Values(GST_CLVIDEO_FRAME_SHARED, GST_CLVIDEO_FRAME_DEVICE),   \
                           [](const auto& mode) {                                                 \
                             return mode.param == GST_CLVIDEO_FRAME_SHARED ? "shared" : "device"; \
                           })

// Takes a C function's GError, and checks that the function failed with it.
class Refusal {
 public:
  ~Refusal() { g_clear_error(&error_); }
  GError** error() { return &error_; }
  testing::AssertionResult is(bool succeeded, GQuark domain, int code, const std::string& words);
  testing::AssertionResult blames_caller(bool succeeded, const std::string& words) {
    return is(succeeded, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, words);
  }

 private:
  GError* error_ = nullptr;
};

// Aligned to 4096, plus `skew`. It waits for the frame that it was lent to before it goes.
class Pixels {
 public:
  static constexpr uint8_t kPadding = 0xa5;

  explicit Pixels(size_t size, size_t skew = 0);
  Pixels(const Image& image, const GstVideoInfo& layout, size_t skew = 0);
  explicit Pixels(const Image& image) : Pixels(image, image.info) {}
  ~Pixels();

  uint8_t* data() const { return bytes_.data(); }
  std::vector<uint8_t> bytes() const { return {bytes_.begin(), bytes_.end()}; }
  Image image() const;

  api::Frame lend(const api::Context& context, GstClvideoFrameMode mode,
                  GstClvideoFrameFlags flags = GST_CLVIDEO_FRAME_FLAG_NONE);
  // A callback for a frame that is made some other way.
  api::Frame::Released on_release();
  bool is_released() const;
  // Waits for the callback, and returns the bytes as they were at that moment.
  std::vector<uint8_t> bytes_at_release() const;

 private:
  BufferPtr as_buffer() const;

  std::vector<uint8_t> storage_;
  std::span<uint8_t> bytes_;
  GstVideoInfo layout_{};
  std::shared_future<std::vector<uint8_t>> released_;
};

// A queue, and kernels for GRAY8 planes and raw images.
class OwnKernels {
 public:
  explicit OwnKernels(const api::Context& context);

  cl_command_queue queue() const { return queue_(); }
  // Writes painted(), to memory of any kind.
  cl::Event paint(const GstClvideoAccess& access, const GstVideoInfo& info) const;
  static Image painted(const GstVideoInfo& info);
  // For SVM and buffers.
  cl::Event invert(const GstClvideoAccess& access, const GstVideoInfo& info) const;
  static Image inverted(Image image);
  // Four channels for each texel, as a kernel reads them.
  std::vector<cl_uint> texels(cl_mem image, int width, int height) const;

 private:
  cl::Event run_on_plane(const char* name, const GstClvideoAccess& access,
                         const GstVideoInfo& info) const;
  cl::Event run(cl::Kernel& kernel, int width, int height) const;

  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Program program_;
};

// Holds back what is enqueued after it, until it is opened or goes.
class Gate {
 public:
  explicit Gate(cl_command_queue queue);
  ~Gate() { open(); }
  void open() { clSetUserEventStatus(event_(), CL_COMPLETE); }

 private:
  cl::UserEvent event_;
};

}  // namespace clvideo::test

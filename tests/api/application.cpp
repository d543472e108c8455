#include "api/application.hpp"

namespace clvideo::test {
namespace {

// One work-item does it all, so that no driver compiles again for another size.
constexpr const char* kOwnKernels = R"(
#define EACH_PIXEL for (int y = 0; y < height; ++y) for (int x = 0; x < width; ++x)
kernel void paint(int width, int height, global uchar* pixels, int offset, int stride) {
  EACH_PIXEL pixels[offset + y * stride + x] = (5 * x + 11 * y) % 256;
}
kernel void invert(int width, int height, global uchar* pixels, int offset, int stride) {
  EACH_PIXEL pixels[offset + y * stride + x] ^= 255;
}
kernel void paint_image(int width, int height, write_only image2d_t image) {
  EACH_PIXEL write_imagef(image, (int2)(x, y), (float4)((5 * x + 11 * y) % 256 / 255.0f));
}
kernel void read_texels(int width, int height, read_only image2d_t image, global uint4* texels) {
  EACH_PIXEL texels[y * width + x] = read_imageui(image, (int2)(x, y));
})";

}  // namespace

GstClvideoFrameMode mode_granted(const api::Context& context, GstClvideoFrameMode wanted) {
  const cl::Device device(context.opencl_device(), true);
  cl_bool unified = CL_FALSE;
  device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
  const bool is_gpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
  return is_gpu && unified == CL_FALSE ? GST_CLVIDEO_FRAME_DEVICE : wanted;
}

std::string on_device(const std::string& caps) {
  return "video/x-raw(" GST_CAPS_FEATURE_MEMORY_CL_MEMORY ")" + caps.substr(caps.find(','));
}

testing::AssertionResult Refusal::is(bool succeeded, GQuark domain, int code,
                                     const std::string& words) {
  g_autoptr(GError) error = std::exchange(error_, nullptr);
  if (succeeded) return testing::AssertionFailure() << "the call succeeded";
  if (error == nullptr) return testing::AssertionFailure() << "there is no GError";
  if (g_error_matches(error, domain, code) == FALSE ||
      std::string(error->message).find(words) == std::string::npos) {
    return testing::AssertionFailure()
           << g_quark_to_string(error->domain) << " " << error->code << ": " << error->message;
  }
  return testing::AssertionSuccess();
}

Pixels::Pixels(size_t size, size_t skew) : storage_(size + skew + 4096, kPadding) {
  const size_t to_alignment = -reinterpret_cast<uintptr_t>(storage_.data()) % 4096;
  bytes_ = {storage_.data() + to_alignment + skew, size};
}

Pixels::Pixels(const Image& image, const GstVideoInfo& layout, size_t skew)
    : Pixels(layout.size, skew) {
  layout_ = layout;
  image.write_to(as_buffer().get());
}

Pixels::~Pixels() {
  if (released_.valid()) bytes_at_release();
}

BufferPtr Pixels::as_buffer() const {
  BufferPtr buffer(gst_buffer_new_wrapped_full(GstMemoryFlags{}, data(), bytes_.size(), 0,
                                               bytes_.size(), nullptr, nullptr));
  GstVideoInfo info = layout_;
  gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, info.finfo->format,
                                 info.width, info.height, info.finfo->n_planes, info.offset,
                                 info.stride);
  return buffer;
}

Image Pixels::image() const {
  return Image::from_buffer(as_buffer().get(), layout_);
}

api::Frame Pixels::lend(const api::Context& context, GstClvideoFrameMode mode,
                        GstClvideoFrameFlags flags) {
  return {context, data(), layout_, mode, on_release(), flags};
}

api::Frame::Released Pixels::on_release() {
  const auto promise = std::make_shared<std::promise<std::vector<uint8_t>>>();
  released_ = promise->get_future();
  return [this, promise] { promise->set_value(bytes()); };
}

bool Pixels::is_released() const {
  return released_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

std::vector<uint8_t> Pixels::bytes_at_release() const {
  try {
    if (released_.wait_for(std::chrono::minutes(1)) == std::future_status::ready)
      return released_.get();
  } catch (const std::future_error& error) {
    ADD_FAILURE() << error.what();
  }
  ADD_FAILURE() << "the frame's callback was not called";
  return {};
}

OwnKernels::OwnKernels(const api::Context& context)
    : context_(context.opencl_context(), true),
      queue_(context_, cl::Device(context.opencl_device(), true)),
      program_(context_, kOwnKernels) {
  program_.build();
}

cl::Event OwnKernels::run(cl::Kernel& kernel, int width, int height) const {
  kernel.setArg(0, width);
  kernel.setArg(1, height);
  cl::Event done;
  queue_.enqueueNDRangeKernel(kernel, cl::NullRange, {1}, {1}, nullptr, &done);
  return done;
}

cl::Event OwnKernels::run_on_plane(const char* name, const GstClvideoAccess& access,
                                   const GstVideoInfo& info) const {
  cl::Kernel kernel(program_, name);
  EXPECT_EQ(access.svm != nullptr ? clSetKernelArgSVMPointer(kernel(), 2, access.svm)
                                  : clSetKernelArg(kernel(), 2, sizeof(cl_mem), &access.buffer),
            CL_SUCCESS);
  kernel.setArg(3, static_cast<int>(access.offset[0]));
  kernel.setArg(4, access.stride[0]);
  return run(kernel, info.width, info.height);
}

cl::Event OwnKernels::paint(const GstClvideoAccess& access, const GstVideoInfo& info) const {
  if (access.images[0] == nullptr) return run_on_plane("paint", access, info);
  cl::Kernel kernel(program_, "paint_image");
  kernel.setArg(2, cl::Image2D(access.images[0], true));
  return run(kernel, info.width, info.height);
}

Image OwnKernels::painted(const GstVideoInfo& info) {
  return {Image(info).caps(), [](int, int x, int y) { return (5 * x + 11 * y) % 256; }};
}

cl::Event OwnKernels::invert(const GstClvideoAccess& access, const GstVideoInfo& info) const {
  return run_on_plane("invert", access, info);
}

Image OwnKernels::inverted(Image image) {
  for (double& value : image.components[0].values) value = 255 - value;
  return image;
}

std::vector<cl_uint> OwnKernels::texels(cl_mem image, int width, int height) const {
  std::vector<cl_uint> channels(size_t{4} * width * height);
  const size_t size = channels.size() * sizeof(cl_uint);
  const cl::Buffer buffer(context_, CL_MEM_WRITE_ONLY, size);
  cl::Kernel kernel(program_, "read_texels");
  kernel.setArg(2, cl::Image2D(image, true));
  kernel.setArg(3, buffer);
  run(kernel, width, height);
  queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, size, channels.data());
  return channels;
}

Gate::Gate(cl_command_queue queue)
    : event_(cl::CommandQueue(queue, true).getInfo<CL_QUEUE_CONTEXT>()) {
  EXPECT_EQ(clEnqueueBarrierWithWaitList(queue, 1, &event_(), nullptr), CL_SUCCESS);
}

}  // namespace clvideo::test

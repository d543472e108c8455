#include "api/application.hpp"

namespace clvideo::test {
namespace {

class OwnKernel : public OnEveryPath {
 protected:
  BufferPtr scaled_on_device() const {
    BufferPtr result = scale_.push_and_pull(scale_.pooled(input_));
    if (!result) throw std::runtime_error(scale_.message(GST_MESSAGE_ERROR));
    expect_path(scale_.element());
    return result;
  }
  Image read(const BufferPtr& buffer) const { return Image::from_buffer(buffer.get(), info_); }

  const Image input_ = Image::noise(raw_caps("GRAY8", 74, 46));
  const std::string caps_ = raw_caps("GRAY8", 37, 23);
  const Harness scale_{on_path("clscale"), input_.caps(), on_device(caps_)};
  const GstVideoInfo info_ = info_for(caps_);
  const OwnKernels kernels_{api::Context(scale_.element())};
};
INSTANTIATE_FOR_EVERY_PATH(OwnKernel);

TEST_P(OwnKernel, RunsAfterTheElementAndBeforeTheHost) {
  const BufferPtr frame = scaled_on_device();
  GstClvideoAccess access;
  ASSERT_TRUE(
      gst_clvideo_access_begin(frame.get(), kernels_.queue(), GST_MAP_READWRITE, &access, nullptr));
  EXPECT_EQ(access.svm != nullptr, GetParam() == std::string("svm"));
  EXPECT_EQ(access.buffer != nullptr, access.svm == nullptr);
  EXPECT_EQ(access.images[0], nullptr);
  kernels_.invert(access, info_);
  ASSERT_TRUE(gst_clvideo_access_end(&access, nullptr, nullptr));
  EXPECT_TRUE(
      is_within(Limit::filtered, OwnKernels::inverted(read(frame)), exact_scale(input_, info_)));
}

TEST_P(OwnKernel, RunsOnAnotherQueueByTheEvents) {
  const OwnKernels other{api::Context(scale_.element())};
  const BufferPtr frame = scaled_on_device();
  Gate gate(kernels_.queue());
  api::Access access(frame.get(), kernels_.queue(), GST_MAP_READWRITE);
  ASSERT_EQ(clEnqueueBarrierWithWaitList(other.queue(), 1, &access->ready, nullptr), CL_SUCCESS);
  const cl::Event done = other.invert(*access, info_);
  access.end(done());
  EXPECT_GT(done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
  gate.open();
  EXPECT_TRUE(
      is_within(Limit::filtered, OwnKernels::inverted(read(frame)), exact_scale(input_, info_)));
}

TEST_P(OwnKernel, SeesWhatTheHostWrote) {
  const BufferPtr frame = scaled_on_device();
  const Image written = Image::noise(caps_, 3);
  written.write_to(frame.get());
  kernels_.invert(*api::Access(frame.get(), kernels_.queue(), GST_MAP_READWRITE), info_);
  EXPECT_TRUE(is_within(Limit::exact, read(frame), OwnKernels::inverted(written)));
}

TEST_P(OwnKernel, RunsBeforeTheNextElement) {
  const Harness blur(on_path("clblur sigma=2"), on_device(caps_), on_device(caps_));
  // Drivers may finish their queues to build a program or to allocate, so the first frame is free.
  blur.process(scaled_on_device());

  BufferPtr frame = scaled_on_device();
  Gate gate(kernels_.queue());
  kernels_.paint(*api::Access(frame.get(), kernels_.queue(), GST_MAP_READWRITE), info_);
  // The push may wait for the device, so the gate opens from another thread if it has to.
  auto pushed =
      std::async(std::launch::async, [&] { return blur.push_and_pull(std::move(frame)); });
  pushed.wait_for(std::chrono::seconds(1));
  gate.open();
  const BufferPtr blurred = pushed.get();
  ASSERT_TRUE(blurred);
  EXPECT_TRUE(is_within(Limit::filtered, read(blurred),
                        exact_blur(OwnKernels::painted(info_), {.sigma = 2})));
  EXPECT_EQ(text_of(blur.element(), "memory-path"), GetParam());
  EXPECT_EQ(count_of(blur.element(), "uploads") + count_of(blur.element(), "host-copies"), 0);
}

TEST_P(OwnKernel, ReadsBesideAnotherReaderAndAnElement) {
  const OwnKernels other{api::Context(scale_.element())};
  const Harness blur(on_path("clblur sigma=2"), on_device(caps_), on_device(caps_));
  const BufferPtr frame = scaled_on_device();
  const Image scaled = read(frame);
  const api::Access first(frame.get(), kernels_.queue(), GST_MAP_READ);
  const api::Access second(frame.get(), other.queue(), GST_MAP_READ);
  EXPECT_EQ(std::tie(first->svm, first->buffer), std::tie(second->svm, second->buffer));
  EXPECT_TRUE(is_within(Limit::filtered, blur.process(BufferPtr(gst_buffer_ref(frame.get()))),
                        exact_blur(scaled, {.sigma = 2})));
}

TEST_P(OwnKernel, IsToldWhereEachPlaneLies) {
  const Image input = Image::noise(raw_caps("I420", 38, 22));
  const Harness upload(on_path("clupload"), input.caps());
  const BufferPtr frame = upload.push_and_pull(upload.pooled(input));
  const api::Access access(frame.get(), kernels_.queue(), GST_MAP_READ);
  for (int plane = 0; plane < 3; ++plane) {
    const Samples& samples = input.components[plane];
    const size_t last_row =
        access->offset[plane] + static_cast<size_t>(access->stride[plane]) * (samples.height - 1);
    std::vector<uint8_t> row(samples.width);
    ASSERT_EQ(access->svm != nullptr
                  ? clEnqueueSVMMemcpy(kernels_.queue(), CL_TRUE, row.data(),
                                       static_cast<uint8_t*>(access->svm) + last_row, row.size(), 0,
                                       nullptr, nullptr)
                  : clEnqueueReadBuffer(kernels_.queue(), access->buffer, CL_TRUE, last_row,
                                        row.size(), row.data(), 0, nullptr, nullptr),
              CL_SUCCESS);
    EXPECT_TRUE(std::equal(row.begin(), row.end(), samples.values.end() - samples.width)) << plane;
  }
  EXPECT_EQ(text_of(upload.element(), "memory-path"), GetParam());
}

class BadAccess : public testing::Test {
 protected:
  bool begin(GstBuffer* buffer, cl_command_queue queue, GstMapFlags flags = GST_MAP_READ) {
    return gst_clvideo_access_begin(buffer, queue, flags, &access_, refusal_.error()) != FALSE;
  }
  bool end() { return gst_clvideo_access_end(&access_, nullptr, refusal_.error()) != FALSE; }

  const api::Context context_;
  const cl::Device device_{context_.opencl_device(), true};
  const cl::CommandQueue queue_{cl::Context(context_.opencl_context(), true), device_};
  const Image noise_ = Image::noise(raw_caps("GRAY8", 8, 8));
  Pixels pixels_{noise_};
  const api::Frame frame_ = pixels_.lend(context_, GST_CLVIDEO_FRAME_SHARED);
  GstClvideoAccess access_{};
  Refusal refusal_;
};

TEST_F(BadAccess, ToABufferThatIsNotOnADevice) {
  EXPECT_TRUE(refusal_.blames_caller(begin(noise_.to_buffer().get(), queue_()), "CLMemory"));
  EXPECT_TRUE(refusal_.blames_caller(begin(nullptr, queue_()), "CLMemory"));
  EXPECT_THROW(api::Access(nullptr, queue_(), GST_MAP_READ), api::Error);
}

TEST_F(BadAccess, FromAQueueOfAnotherContext) {
  const cl::Context other(device_);
  const cl::CommandQueue foreign(other, device_);
  EXPECT_TRUE(refusal_.blames_caller(begin(frame_.get(), foreign()), "queue"));
  EXPECT_TRUE(refusal_.blames_caller(begin(frame_.get(), nullptr), "queue"));
}

TEST_F(BadAccess, ToWriteWhatOthersHold) {
  for (const auto hold : {gst_buffer_ref, +[](GstBuffer* held) { return gst_buffer_copy(held); }}) {
    const BufferPtr other(hold(frame_.get()));
    EXPECT_TRUE(refusal_.blames_caller(begin(frame_.get(), queue_(), GST_MAP_READWRITE), "hold"));
    EXPECT_TRUE(begin(frame_.get(), queue_()) && end());
  }
}

TEST_F(BadAccess, ToWriteWhatIsMapped) {
  GstMapInfo map;
  ASSERT_TRUE(gst_buffer_map(frame_.get(), &map, GST_MAP_READWRITE));
  EXPECT_TRUE(refusal_.blames_caller(begin(frame_.get(), queue_(), GST_MAP_READWRITE), "Unmap"));
  gst_buffer_unmap(frame_.get(), &map);
  EXPECT_TRUE(begin(frame_.get(), queue_(), GST_MAP_READWRITE) && end());
}

TEST_F(BadAccess, WithNothingToFillIn) {
  EXPECT_TRUE(refusal_.blames_caller(
      gst_clvideo_access_begin(frame_.get(), queue_(), GST_MAP_READ, nullptr, refusal_.error()),
      "GstClvideoAccess"));
  EXPECT_TRUE(refusal_.blames_caller(gst_clvideo_access_end(nullptr, nullptr, refusal_.error()),
                                     "not open"));
}

TEST_F(BadAccess, EndedTwice) {
  ASSERT_TRUE(begin(frame_.get(), queue_()) && end());
  EXPECT_TRUE(refusal_.blames_caller(end(), "not open"));
}

TEST_F(BadAccess, EndedAfterItFailedToBegin) {
  std::memset(&access_, 0xff, sizeof access_);
  EXPECT_TRUE(refusal_.blames_caller(begin(nullptr, queue_()), "CLMemory"));
  EXPECT_TRUE(refusal_.blames_caller(end(), "not open"));
}

TEST_F(BadAccess, EndedWithAnEventOfAnotherContext) {
  const cl::Context other(device_);
  cl::UserEvent foreign(other);
  foreign.setStatus(CL_COMPLETE);
  ASSERT_TRUE(begin(frame_.get(), queue_()));
  EXPECT_TRUE(refusal_.blames_caller(gst_clvideo_access_end(&access_, foreign(), refusal_.error()),
                                     "event"));
  EXPECT_NO_THROW(frame_.copy_back());
}

TEST_F(BadAccess, LeftOpenIsAnErrorAndNotADeadlock) {
  ASSERT_TRUE(begin(frame_.get(), queue_()));
  EXPECT_TRUE(refusal_.blames_caller(gst_clvideo_frame_copy_back(frame_.get(), refusal_.error()),
                                     "gst_clvideo_access_end"));
  EXPECT_TRUE(end());
}

}  // namespace
}  // namespace clvideo::test

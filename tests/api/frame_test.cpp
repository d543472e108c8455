#include <random>

#include "api/application.hpp"

namespace clvideo::test {
namespace {

GstVideoInfo with_padding(GstVideoInfo info) {
  info.size = 0;
  for (guint plane = 0; plane < info.finfo->n_planes; ++plane) {
    info.offset[plane] = info.size + 32;
    info.stride[plane] += 12;
    info.size = info.offset[plane] + static_cast<gsize>(info.stride[plane]) * info.height;
  }
  return info;
}

class Frames : public InEitherMode {
 protected:
  // Has the application's kernel write the frame.
  void paint(const api::Frame& frame, const OwnKernels& kernels) const {
    const api::Access access(frame.get(), kernels.queue(), GST_MAP_READWRITE);
    kernels.paint(*access, layout_);
  }
  bool is_shared() const { return mode_granted(context_, GetParam()) == GST_CLVIDEO_FRAME_SHARED; }

  const Image noise_ = Image::noise(raw_caps("GRAY8", 37, 23));
  const GstVideoInfo layout_ = with_padding(noise_.info);
  const std::vector<uint8_t> noise_bytes_ = Pixels(noise_, layout_).bytes();
  const std::vector<uint8_t> painted_bytes_ =
      Pixels(OwnKernels::painted(noise_.info), layout_).bytes();
  Pixels pixels_{noise_, layout_};
};
INSTANTIATE_FOR_EITHER_MODE(Frames);

TEST_P(Frames, GoThroughAnElementWithoutAHostCopy) {
  for (const char* format : {"GRAY8", "NV12"}) {
    const Image input = Image::noise(raw_caps(format, 62, 38));
    Pixels pixels(input, with_padding(input.info));
    const Harness scale("clscale add-borders=false", input.caps(), raw_caps(format, 40, 26));
    api::Frame frame = pixels.lend(context_, GetParam());
    EXPECT_EQ(frame.mode(), mode_granted(context_, GetParam()));

    const Image output = scale.process(BufferPtr(frame.release()));
    EXPECT_TRUE(is_within(Limit::filtered, output, exact_scale(input, output.info)));
    EXPECT_EQ(count_of(scale.element(), "frames"), 1);
    EXPECT_EQ(count_of(scale.element(), "host-copies"), 0);
    EXPECT_EQ(count_of(scale.element(), "uploads"), 0);
  }
}

TEST_P(Frames, MapToTheSameMemoryOnlyIfShared) {
  const api::Frame frame = pixels_.lend(context_, GetParam());
  GstMapInfo map;
  ASSERT_TRUE(gst_buffer_map(frame.get(), &map, GST_MAP_READ));
  EXPECT_EQ(map.data == pixels_.data(), is_shared());
  gst_buffer_unmap(frame.get(), &map);
  EXPECT_TRUE(is_within(Limit::exact, Image::from_buffer(frame.get(), noise_.info), noise_));
}

TEST_P(Frames, TakeWhatTheHostWritesWhileMapped) {
  const api::Frame frame = pixels_.lend(context_, GetParam());
  const Image newer = Image::noise(noise_.caps(), 2);
  newer.write_to(frame.get());
  const Harness blur("clblur sigma=2", noise_.caps());
  EXPECT_TRUE(is_within(Limit::filtered, blur.process(BufferPtr(gst_buffer_ref(frame.get()))),
                        exact_blur(newer, {.sigma = 2})));
  EXPECT_EQ(count_of(blur.element(), "host-copies"), 0);
  frame.copy_back();
  EXPECT_TRUE(is_within(Limit::exact, pixels_.image(), newer));
}

TEST_P(Frames, AreCopiedBackOnRequestWithPaddingUntouched) {
  const OwnKernels kernels(context_);
  const api::Frame frame = pixels_.lend(context_, GetParam());
  paint(frame, kernels);
  frame.copy_back();
  EXPECT_EQ(pixels_.bytes(), painted_bytes_);
  EXPECT_FALSE(pixels_.is_released());
}

TEST_P(Frames, AreNotCopiedBackOnReleaseUnlessAsked) {
  const OwnKernels kernels(context_);
  paint(pixels_.lend(context_, GetParam()), kernels);
  EXPECT_EQ(pixels_.bytes_at_release(), is_shared() ? painted_bytes_ : noise_bytes_);
}

TEST_P(Frames, OutliveTheirReleaseWhileAKernelWaitsToWrite) {
  const OwnKernels kernels(context_);
  api::Frame frame = pixels_.lend(context_, GetParam(), GST_CLVIDEO_FRAME_FLAG_COPY_BACK);
  Gate gate(kernels.queue());
  paint(frame, kernels);
  gst_buffer_unref(frame.release());
  EXPECT_FALSE(pixels_.is_released());
  gate.open();
  EXPECT_EQ(pixels_.bytes_at_release(), painted_bytes_);
}

TEST_P(Frames, OutliveTheirReleaseWhileAReaderWaits) {
  const OwnKernels kernels(context_);
  api::Frame frame = pixels_.lend(context_, GetParam());
  cl::UserEvent reading(cl::Context(context_.opencl_context(), true));
  api::Access(frame.get(), kernels.queue(), GST_MAP_READ).end(reading());
  gst_buffer_unref(frame.release());
  EXPECT_FALSE(pixels_.is_released());
  reading.setStatus(CL_COMPLETE);
  EXPECT_EQ(pixels_.bytes_at_release(), noise_bytes_);
}

TEST_P(Frames, LiveAsLongAsAnyBufferHoldsTheirMemory) {
  BufferPtr copy(gst_buffer_copy(pixels_.lend(api::Context(), GetParam()).get()));
  EXPECT_FALSE(pixels_.is_released());
  EXPECT_EQ(gst_clvideo_frame_get_mode(copy.get()), mode_granted(context_, GetParam()));
  EXPECT_TRUE(is_within(Limit::exact, Image::from_buffer(copy.get(), noise_.info), noise_));
  copy.reset();
  EXPECT_EQ(pixels_.bytes_at_release(), noise_bytes_);
}

TEST_P(Frames, OfRawElementsKeepEveryBit) {
  constexpr int width = 19;
  constexpr int height = 7;
  const OwnKernels kernels(context_);
  for (const size_t element : {1, 2, 4, 8, 16}) {
    SCOPED_TRACE(element);
    const size_t stride = (width + 3) * element;
    Pixels pixels(stride * height);
    std::generate_n(pixels.data(), stride * height, std::minstd_rand(element));
    // A signalling NaN and a denormal, which a float format would not keep.
    const std::array<uint32_t, 2> fragile{0x7f800001, 0x00000001};
    std::memcpy(pixels.data(), fragile.data(), sizeof fragile);
    const std::vector<uint8_t> original = pixels.bytes();
    const api::Frame frame(context_, pixels.data(), width, height, stride, element, GetParam(),
                           pixels.on_release());
    ASSERT_EQ(frame.mode(), mode_granted(context_, GetParam()));

    api::Access access(frame.get(), kernels.queue(), GST_MAP_READ);
    EXPECT_EQ(access->stride[0], stride);
    std::vector<uint8_t> seen = original;
    if (is_shared()) {
      std::ranges::fill(seen, 0);
      ASSERT_EQ(clEnqueueReadBuffer(kernels.queue(), access->buffer, CL_TRUE, 0,
                                    seen.size() - 3 * element, seen.data(), 0, nullptr, nullptr),
                CL_SUCCESS);
      std::copy_n(original.rbegin(), 3 * element, seen.rbegin());
    } else {
      const size_t channels = element > 4 ? 4 : 1;
      const size_t channel_bytes = element / channels;
      const std::vector<cl_uint> texels = kernels.texels(access->images[0], width, height);
      for (size_t i = 0; i < channels * width * height; ++i) {
        const size_t texel = i / channels;
        std::memcpy(&seen[texel / width * stride + i % (channels * width) * channel_bytes],
                    &texels[4 * texel + i % channels], channel_bytes);
      }
      for (size_t y = 0; y < height; ++y)
        std::memset(pixels.data() + y * stride, 0, width * element);
    }
    access.end();
    EXPECT_EQ(seen, original);
    frame.copy_back();
    EXPECT_EQ(pixels.bytes(), original);
  }
}

class FrameFallback : public testing::Test {
 protected:
  void expect_device_only(const api::Frame& frame) const {
    EXPECT_EQ(frame.mode(), GST_CLVIDEO_FRAME_DEVICE);
    EXPECT_TRUE(is_within(Limit::exact, Image::from_buffer(frame.get(), noise_.info), noise_));
  }

  const api::Context context_;
  const Image noise_ = Image::noise(raw_caps("I420", 33, 17));
};

TEST_F(FrameFallback, PixelsThatAreNotAlignedAreCopied) {
  Pixels pixels(noise_, noise_.info, 64);
  const api::Frame frame = pixels.lend(context_, GST_CLVIDEO_FRAME_SHARED);
  std::memset(pixels.data(), 0, noise_.info.size);
  expect_device_only(frame);
}

TEST_F(FrameFallback, PixelsAreSharedWithOneFrameAtATime) {
  Pixels pixels(noise_);
  std::optional<api::Frame> first = pixels.lend(context_, GST_CLVIDEO_FRAME_SHARED);
  expect_device_only({context_, pixels.data(), noise_.info, GST_CLVIDEO_FRAME_SHARED});
  first.reset();
  pixels.bytes_at_release();
  EXPECT_EQ(pixels.lend(context_, GST_CLVIDEO_FRAME_SHARED).mode(),
            mode_granted(context_, GST_CLVIDEO_FRAME_SHARED));
}

class BadFrames : public testing::Test {
 protected:
  static void must_not_be_called(gpointer /*data*/) { ADD_FAILURE() << "called after a failure"; }

  bool make(GstClvideoContext* context, void* data, const GstVideoInfo* info,
            GstClvideoFrameMode mode = GST_CLVIDEO_FRAME_SHARED) {
    return gst_clvideo_frame_new(context, data, info, mode, GST_CLVIDEO_FRAME_FLAG_NONE,
                                 must_not_be_called, nullptr, refusal_.error()) != nullptr;
  }
  bool make_raw(guint width, guint height, gsize stride, guint element_size) {
    return gst_clvideo_frame_new_raw(context_.get(), pixels_.data(), width, height, stride,
                                     element_size, GST_CLVIDEO_FRAME_DEVICE,
                                     GST_CLVIDEO_FRAME_FLAG_NONE, must_not_be_called, nullptr,
                                     refusal_.error()) != nullptr;
  }

  const api::Context context_;
  GstVideoInfo info_ = info_for(raw_caps("RGBA", 8, 8));
  Pixels pixels_{info_.size};
  Refusal refusal_;
};

TEST_F(BadFrames, LackAContextPixelsAFormatOrAMode) {
  EXPECT_TRUE(refusal_.blames_caller(make(nullptr, pixels_.data(), &info_), "context_new"));
  EXPECT_TRUE(refusal_.blames_caller(make(context_.get(), nullptr, &info_), "no pixels"));
  EXPECT_TRUE(refusal_.blames_caller(make(context_.get(), pixels_.data(), nullptr), "format"));
  EXPECT_TRUE(refusal_.blames_caller(
      make(context_.get(), pixels_.data(), &info_, GST_CLVIDEO_FRAME_NONE), "mode must be"));
  info_ = info_for(raw_caps("v210", 8, 2));
  EXPECT_TRUE(refusal_.blames_caller(make(context_.get(), pixels_.data(), &info_), "format"));
}

TEST_F(BadFrames, HaveAStrideThatCannotHoldARow) {
  for (const int stride : {31, 0, -32}) {
    info_.stride[0] = stride;
    EXPECT_TRUE(refusal_.blames_caller(make(context_.get(), pixels_.data(), &info_), "32 bytes"));
  }
  for (const gsize stride : {gsize{7}, G_MAXSIZE, G_MAXSIZE / 2})
    EXPECT_TRUE(refusal_.blames_caller(make_raw(4, 4, stride, 2), "stride"));
}

TEST_F(BadFrames, HaveAnElementSizeWithNoFormat) {
  for (const guint size : {0, 3, 12, 32})
    EXPECT_TRUE(refusal_.blames_caller(make_raw(1, 1, 64, size), "1, 2, 4, 8 or 16"));
}

TEST_F(BadFrames, ArePastALimit) {
  const auto is_unsupported = [&](bool made, const char* limit) {
    return refusal_.is(made, GST_CORE_ERROR, GST_CORE_ERROR_NOT_IMPLEMENTED, limit);
  };
  for (const guint width : {0U, 32768U, G_MAXUINT})
    EXPECT_TRUE(is_unsupported(make_raw(width, 1, 1 << 20, 1), "32767"));
  EXPECT_TRUE(is_unsupported(make_raw(32767, 32767, 32767, 1), "2^28"));
  EXPECT_TRUE(refusal_.is(make_raw(1, 32767, 1 << 30, 1), GST_RESOURCE_ERROR,
                          GST_RESOURCE_ERROR_NO_SPACE_LEFT, "can allocate"));
}

TEST_F(BadFrames, DropTheirCppCallbackUncalled) {
  const auto calls = std::make_shared<int>(0);
  EXPECT_THROW(
      api::Frame(context_, nullptr, info_, GST_CLVIDEO_FRAME_SHARED, [calls] { ++*calls; }),
      api::Error);
  EXPECT_EQ(*calls, 0);
  EXPECT_EQ(calls.use_count(), 1);
}

TEST_F(BadFrames, AreOrdinaryBuffers) {
  const BufferPtr ordinary = Image(info_).to_buffer();
  for (GstBuffer* buffer : {ordinary.get(), static_cast<GstBuffer*>(nullptr)}) {
    EXPECT_EQ(gst_clvideo_frame_get_mode(buffer), GST_CLVIDEO_FRAME_NONE);
    EXPECT_TRUE(
        refusal_.blames_caller(gst_clvideo_frame_copy_back(buffer, refusal_.error()), "Map it"));
  }
}

}  // namespace
}  // namespace clvideo::test

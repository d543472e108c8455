// Where frames lie, and how often they are copied.
#include <gmock/gmock.h>
#include <gst/base/gstbasetransform.h>

#include <random>

#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

constexpr uint8_t kGuardByte = 0xA5;

// Planes at random offsets and strides among guard bytes, in one memory or one each.
BufferPtr scattered(const Image& image, std::mt19937& random, bool aligned, bool apart) {
  std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{};
  std::array<gint, GST_VIDEO_MAX_PLANES> strides{};
  BufferPtr buffer(gst_buffer_new());
  const guint planes = image.info.finfo->n_planes;
  const auto slack = [&] { return random() % 9 * (aligned ? 8 : 1); };
  gsize end = 0;
  for (guint plane = 0; plane < planes; ++plane) {
    strides.at(plane) = image.info.stride[plane] + static_cast<int>(slack());
    offsets.at(plane) = end + slack();
    end = offsets.at(plane) +
          static_cast<gsize>(strides.at(plane)) * image.components[plane].height + slack();
    if (apart || plane + 1 == planes) {
      gst_buffer_append_memory(
          buffer.get(),
          gst_allocator_alloc(nullptr, end - gst_buffer_get_size(buffer.get()), nullptr));
    }
  }
  gst_buffer_memset(buffer.get(), 0, kGuardByte, end);
  gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, image.info.finfo->format,
                                 image.info.width, image.info.height, planes, offsets.data(),
                                 strides.data());
  // Row by row, because GStreamer's line functions cannot write to odd addresses.
  const std::vector<uint8_t> tight = bytes_of(image.to_buffer().get());
  for (guint plane = 0; plane < planes; ++plane) {
    const Samples& samples = image.components[plane];
    for (gsize row = 0; row < static_cast<gsize>(samples.height); ++row) {
      gst_buffer_fill(buffer.get(), offsets.at(plane) + row * strides.at(plane),
                      &tight[image.info.offset[plane] + row * image.info.stride[plane]],
                      static_cast<gsize>(samples.width) * image.info.finfo->pixel_stride[plane]);
    }
  }
  return buffer;
}

class Frames : public OnEveryPath {
 protected:
  static std::string source(int frames) {
    return "videotestsrc pattern=snow num-buffers=" + std::to_string(frames) + " ! " +
           raw_caps("NV12", 96, 64) + " ! ";
  }
  static bool transfers(GstElement* element) { return count_of(element, "uploads") > 0; }
  static std::string caps_into(GstElement* element) {
    const ObjectPtr<GstPad> pad(gst_element_get_static_pad(element, "sink"));
    return StringPtr(gst_caps_to_string(CapsPtr(gst_pad_get_current_caps(pad.get())).get())).get();
  }
};
INSTANTIATE_FOR_EVERY_PATH(Frames);

TEST_P(Frames, SeededRandomStridesAndOffsets) {
  std::mt19937 random(3);
  const auto side = [&] { return static_cast<int>(1 + random() % 90); };
  for (int round = 0; round < 48; ++round) {
    const char* format = std::array{"NV12", "I420", "RGBA", "GRAY16_LE"}.at(round % 4);
    const int width = side();
    const int new_width = side() + 90;
    const Image input = Image::noise(raw_caps(format, width, side()), round);
    const Harness harness(on_path("clscale"), input.caps(), raw_caps(format, new_width, side()));
    const BufferPtr buffer = scattered(input, random, round % 3 != 0, round / 4 % 2 == 0);
    const std::vector<uint8_t> before = bytes_of(buffer.get());
    // Memory that comes again is treated differently.
    for (int again = 0; again < 3; ++again) {
      const BufferPtr result = harness.push_and_pull(BufferPtr(gst_buffer_ref(buffer.get())));
      ASSERT_TRUE(result) << harness.message(GST_MESSAGE_ERROR);
      const GstVideoInfo info = harness.output_info();
      const Image image = Image::from_buffer(result.get(), info);
      ASSERT_TRUE(is_within(Limit::filtered, image, exact_scale(input, info))) << round;
      EXPECT_TRUE(bytes_of(result.get()) == bytes_of(image.to_buffer().get()))
          << "row padding was written in round " << round;
    }
    EXPECT_TRUE(bytes_of(buffer.get()) == before);
    expect_path(harness.element());
  }
}

TEST_P(Frames, TightAndNegativeStrides) {
  const Image input = Image::noise(raw_caps("GRAY8", 1282, 6));
  for (const char* element : {"clblur sigma=1", "clblur roi=face"}) {
    const Harness harness(on_path(element), input.caps());
    for (gint stride : {1282, -1282}) {
      BufferPtr buffer(gst_buffer_new_allocate(nullptr, gsize{1282} * 6, nullptr));
      std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{stride < 0 ? gsize{1282} * 5 : 0};
      std::array<gint, GST_VIDEO_MAX_PLANES> strides{stride};
      gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                     GST_VIDEO_FORMAT_GRAY8, 1282, 6, 1, offsets.data(),
                                     strides.data());
      input.write_to(buffer.get());
      // Downstream has not announced video meta, so even an untouched frame comes in the default
      // layout.
      const BufferPtr result = harness.push_and_pull(std::move(buffer));
      const BufferPtr bare(gst_buffer_copy_region(result.get(), GST_BUFFER_COPY_MEMORY, 0, -1));
      EXPECT_TRUE(is_within(
          Limit::filtered, Image::from_buffer(bare.get(), input.info),
          std::string_view(element).ends_with("1") ? exact_blur(input, {.sigma = 1}) : input));
    }
  }
}

TEST_P(Frames, AShortBufferIsAnError) {
  const Harness harness(on_path("clblur"), raw_caps("NV12", 64, 48));
  EXPECT_FALSE(
      harness.push_and_pull(BufferPtr(gst_buffer_new_allocate(nullptr, 64 * 72 - 1, nullptr))));
  EXPECT_THAT(harness.message(GST_MESSAGE_ERROR), testing::HasSubstr("needs 4608"));
}

TEST_P(Frames, AShortBufferIsAnErrorEvenWithNothingToDo) {
  const Harness harness(on_path("clblur roi=*"), raw_caps("GRAY8", 16, 16));
  BufferPtr buffer(gst_buffer_new_allocate(nullptr, 160, nullptr));
  gst_buffer_add_video_meta(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8, 16,
                            16);
  EXPECT_FALSE(harness.push_and_pull(std::move(buffer)));
  EXPECT_THAT(harness.message(GST_MESSAGE_ERROR), testing::HasSubstr("too short"));
}

TEST_P(Frames, RecycledOrdinaryMemoryIsNeitherCopiedNorStale) {
  const std::string caps = raw_caps("NV12", 64, 48);
  const Harness harness(on_path("clblur"), caps);
  GstAllocationParams params{.align = 4095};
  const BufferPtr buffer(gst_buffer_new_allocate(nullptr, info_for(caps).size, &params));
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Image input = Image::noise(caps, seed);
    input.write_to(buffer.get());
    EXPECT_TRUE(is_within(Limit::filtered, harness.process(BufferPtr(gst_buffer_ref(buffer.get()))),
                          exact_blur(input, {})));
  }
  EXPECT_EQ(GST_MINI_OBJECT_REFCOUNT_VALUE(gst_buffer_peek_memory(buffer.get(), 0)), 1);
  const bool always_staged =
      std::string(GetParam()) == "svm" && text_of(harness.element(), "device-type") == "discrete";
  EXPECT_LE(count_of(harness.element(), "host-copies"), always_staged ? 6 : 1);
  expect_path(harness.element());
}

TEST_P(Frames, CapsChangeInMidStream) {
  const Harness harness(on_path("clblur sigma=2"), raw_caps("NV12", 8, 8));
  for (const std::string& caps :
       {raw_caps("NV12", 64, 48), raw_caps("RGBA", 33, 70), raw_caps("NV12", 200, 3)}) {
    gst_harness_push_event(harness.get(),
                           gst_event_new_caps(CapsPtr(gst_caps_from_string(caps.c_str())).get()));
    const Image input = Image::noise(caps);
    EXPECT_TRUE(
        is_within(Limit::filtered, harness.process(input), exact_blur(input, {.sigma = 2})));
  }
  expect_path(harness.element());
}

TEST_P(Frames, NeighboursUploadOnceAndDownloadOnce) {
  const std::vector<Image> inputs = Pipeline(source(8) + "appsink name=out").frames("out");
  for (const std::string between :
       {"", " ! video/x-raw,width=48,height=32", " ! video/x-raw,width=48,height=32 ! queue"}) {
    const Pipeline pipeline(source(8) + on_path("clscale name=a") + between + " ! " +
                            on_path("clblur name=b") +
                            " ! video/x-raw,width=48,height=32 ! appsink name=out sync=false");
    const std::vector<Image> outputs = pipeline.frames("out");
    ASSERT_EQ(outputs.size(), inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      EXPECT_TRUE(is_within(Limit::sampler, outputs[i],
                            exact_blur(exact_scale(inputs[i], outputs[i].info), {})));
    }
    expect_path(pipeline["a"]);
    const uint64_t trips = transfers(pipeline["a"]) ? 8 : 0;
    EXPECT_EQ(count_of(pipeline["a"], "uploads") + count_of(pipeline["b"], "uploads"), trips);
    EXPECT_EQ(count_of(pipeline["a"], "downloads") + count_of(pipeline["b"], "downloads"), trips);
    EXPECT_EQ(count_of(pipeline["a"], "host-copies") + count_of(pipeline["b"], "host-copies"), 0);
    EXPECT_EQ(caps_into(pipeline["b"]).find("memory:CLMemory") != std::string::npos,
              between.empty());
  }
}

TEST_P(Frames, OneUploadFeedsALadder) {
  const std::vector<Image> inputs = Pipeline(source(12) + "appsink name=out").frames("out");
  std::string description = source(12) + on_path("clupload name=up") + " ! tee name=t";
  for (const std::string width : {"64", "48", "24"}) {
    description += " t. ! queue ! " + on_path("clscale name=s" + width) +
                   " ! video/x-raw,pixel-aspect-ratio=1/1,width=" + width;
    description += " ! appsink sync=false name=" + width;
  }
  const Pipeline pipeline(description + " t. ! queue ! " + on_path("cldownload") +
                          " ! appsink sync=false name=96");
  for (const std::string width : {"96", "64", "48", "24"}) {
    const std::vector<Image> outputs = pipeline.frames(width.c_str());
    ASSERT_EQ(outputs.size(), inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      EXPECT_TRUE(is_within(Limit::filtered, outputs[i], exact_scale(inputs[i], outputs[i].info)));
    }
  }
  expect_path(pipeline["up"]);
  EXPECT_EQ(count_of(pipeline["s64"], "uploads") + count_of(pipeline["s24"], "uploads"), 0);
}

TEST_P(Frames, OneUploadAlsoFeedsAnElementThatTakesOnlyPlainCaps) {
  const std::vector<Image> inputs = Pipeline(source(6) + "appsink name=out").frames("out");
  const Pipeline pipeline(
      source(6) + on_path("clupload name=up") + " ! tee name=t ! queue ! " +
      on_path("clblur name=blur") +
      " ! appsink sync=false name=blurred t. ! queue ! compositor ! appsink sync=false name=plain");
  const std::vector<Image> blurred = pipeline.frames("blurred");
  const std::vector<Image> plain = pipeline.frames("plain");
  ASSERT_EQ(blurred.size(), 6);
  ASSERT_EQ(plain.size(), 6);
  for (size_t i = 0; i < inputs.size(); ++i) {
    EXPECT_TRUE(is_within(Limit::filtered, blurred[i], exact_blur(inputs[i], {})));
    EXPECT_TRUE(is_within(Limit::exact, plain[i], inputs[i]));
  }
  expect_path(pipeline["up"]);
  EXPECT_EQ(count_of(pipeline["blur"], "uploads") + count_of(pipeline["blur"], "host-copies"), 0);
}

TEST_P(Frames, V210IsUnpackedAndPackedOnTheDevice) {
  for (const int width : {1, 2, 5, 6, 7, 10, 48, 101}) {
    const Image input = Image::noise(
        raw_caps("v210", width, 6, width % 2 == 0 ? "interlace-mode=interleaved" : ""));
    const Harness blur(on_path("clblur method=fill regions=0,4,2,2"), input.caps());
    const BufferPtr result = blur.push_and_pull(blur.pooled(input));
    EXPECT_TRUE(is_within(Limit::exact, Image::from_buffer(result.get(), input.info),
                          pasted(input, exact_fill(input.info, 0xff000000), {0, 4, 2, 2})))
        << width;
    // A pixel takes two fields, and a word holds three.
    const std::vector<uint8_t> bytes = bytes_of(result.get());
    const ptrdiff_t used = ((width + 1) / 2 * 4 + 2) / 3 * ptrdiff_t{4};
    EXPECT_THAT(std::vector(bytes.begin() + used, bytes.begin() + input.info.stride[0]),
                testing::Each(0))
        << width;
    EXPECT_EQ(count_of(blur.element(), "host-copies"), 0);
    expect_path(blur.element());
  }
  const Image stored = Image::noise(raw_caps("v210", 60, 20));
  const Harness blur(on_path("clblur roi=face"), raw_caps("v210", 26, 8));
  const Area crop{14, 5, 26, 8};
  const Image result = blur.process(cropped(stored.to_buffer(), stored.info, crop));
  EXPECT_TRUE(is_within(Limit::exact, result, exact_scale(stored, result.info, {.crop = crop})));
}

TEST_P(Frames, AFormatThatTheHostPacksIsSharedOutInBands) {
  const Image input = Image::noise(raw_caps("P010_10BE", 402, 342));
  const Harness blur(on_path("clblur method=fill regions=0,30,8,4"), input.caps());
  EXPECT_TRUE(is_within(Limit::exact, blur.process(input),
                        pasted(input, exact_fill(input.info, 0xff000000), {0, 30, 8, 4})));
  EXPECT_EQ(count_of(blur.element(), "host-copies"), 1);
  expect_path(blur.element());
}

TEST_P(Frames, AnyElementCanMapDeviceMemoryAfterItsMakerHasGone) {
  const Image input = Image::noise(raw_caps("NV12", 64, 48));
  const BufferPtr result = Harness(on_path("clblur"), input.caps(), "video/x-raw(memory:CLMemory)")
                               .push_and_pull(input.to_buffer());
  ASSERT_TRUE(result);
  EXPECT_TRUE(is_within(Limit::filtered, Image::from_buffer(result.get(), input.info),
                        exact_blur(input, {})));
  const BufferPtr tail(gst_buffer_copy_region(result.get(), GST_BUFFER_COPY_MEMORY, 100, 5));
  const std::vector<uint8_t> whole = bytes_of(BufferPtr(gst_buffer_copy_deep(result.get())).get());
  EXPECT_EQ(bytes_of(tail.get()), std::vector(whole.begin() + 100, whole.begin() + 105));
}

TEST_P(Frames, APoolOfOneDoesNotStall) {
  const Image input = Image::noise(raw_caps("NV12", 64, 48));
  const Harness harness(on_path("clblur"), input.caps());
  const ObjectPtr<GstBufferPool> pool = active_pool(input.info, 1);
  for (int frame = 0; frame < 8; ++frame) {
    GstBufferPoolAcquireParams at_once{.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT};
    GstBuffer* buffer = nullptr;
    ASSERT_EQ(gst_buffer_pool_acquire_buffer(pool.get(), &buffer, &at_once), GST_FLOW_OK);
    input.write_to(buffer);
    ASSERT_EQ(gst_harness_push(harness.get(), buffer), GST_FLOW_OK);
  }
  EXPECT_EQ(gst_harness_buffers_in_queue(harness.get()), 8);
  gst_buffer_pool_set_active(pool.get(), FALSE);
}

TEST_P(Frames, ProfileTimesEachPhase) {
  const Pipeline pipeline(source(4) + on_path("clblur name=e profile=true") + " ! fakesink");
  ASSERT_EQ(pipeline.run(), "");
  EXPECT_EQ(count_of(pipeline["e"], "frames"), 4);
  EXPECT_GT(count_of(pipeline["e"], "kernel-ns"), 0);
  EXPECT_EQ(count_of(pipeline["e"], "upload-ns") > 0, transfers(pipeline["e"]));
  EXPECT_TRUE(count_of(pipeline["e"], "download-ns") > 0 || !transfers(pipeline["e"]));
}

TEST(Passthrough, NothingToDoMeansTheSameBuffer) {
  const Image input = Image::noise(raw_caps("NV12", 64, 48));
  for (const char* element : {"clscale", "clblur sigma=0", "cldownload"}) {
    const Harness harness(element, input.caps());
    const BufferPtr buffer = input.to_buffer();
    EXPECT_EQ(harness.push_and_pull(BufferPtr(gst_buffer_ref(buffer.get()))), buffer) << element;
    EXPECT_TRUE(gst_base_transform_is_passthrough(GST_BASE_TRANSFORM(harness.element())));
  }
}

TEST(ForeignFrames, GetAnErrorThatNamesWhatToPutInFront) {
  for (const auto& [caps, cure] :
       {std::pair<std::string, std::string>{"video/x-raw(memory:GLMemory),format=RGBA",
                                            "Put gldownload in front"},
        {"video/x-bayer,format=bggr", "Put bayer2rgb in front"},
        {"image/jpeg", "decodebin"}}) {
    for (const std::string element : {"clblur", "clscale", "clscale crop-top=2"}) {
      const Pipeline pipeline("appsrc name=source caps=\"" + caps +
                              ",width=16,height=16,framerate=1/1\" ! " + element +
                              " ! video/x-raw,width=[8,16] ! fakesink");
      gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
      GstFlowReturn flow = GST_FLOW_OK;
      g_signal_emit_by_name(pipeline["source"], "push-buffer",
                            BufferPtr(gst_buffer_new_allocate(nullptr, 1024, nullptr)).get(),
                            &flow);
      EXPECT_THAT(pipeline.run(), testing::HasSubstr(cure)) << element;
    }
  }
}

TEST(Qos, LateFramesAreDropped) {
  const Image input = Image::noise(raw_caps("GRAY8", 16, 16));
  const Harness harness("clblur", input.caps());
  gst_harness_push_upstream_event(
      harness.get(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 1, GST_SECOND, GST_SECOND));
  for (const int second : {1, 9}) {
    BufferPtr buffer = input.to_buffer();
    GST_BUFFER_PTS(buffer.get()) = second * GST_SECOND;
    EXPECT_EQ(harness.push_and_pull(std::move(buffer)) != nullptr, second == 9);
  }
}

}  // namespace
}  // namespace clvideo::test

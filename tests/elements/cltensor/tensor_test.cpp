#include <gmock/gmock.h>

#include "support/buffers.hpp"
#include "support/harness.hpp"
#include "support/tensors.hpp"

namespace clvideo::test {
namespace {

using testing::HasSubstr;

constexpr uint32_t kTensorBorder = 0xff727272;

class Tensor : public OnEveryPath {};

BufferPtr batch_of(const Harness& harness, BufferPtr frame) {
  BufferPtr batch = harness.push_and_pull(std::move(frame));
  if (!batch) throw std::runtime_error("No batch. " + harness.message(GST_MESSAGE_ERROR));
  return batch;
}

std::vector<uint8_t> values_of(const Harness& harness, const Image& frame) {
  return bytes_of(batch_of(harness, frame.to_buffer()).get());
}

const GstStructure* tensor_meta_of(GstBuffer* batch) {
  return gst_custom_meta_get_structure(gst_buffer_get_custom_meta(batch, "GstClvideoTensorMeta"));
}

int count_in(GstBuffer* batch) {
  return g_value_get_int(gst_structure_get_value(tensor_meta_of(batch), "count"));
}

const GValue* item_field(GstBuffer* batch, int item, const char* name) {
  const GValue* items = gst_structure_get_value(tensor_meta_of(batch), "items");
  return gst_structure_get_value(gst_value_get_structure(gst_value_array_get_value(items, item)),
                                 name);
}

std::array<double, 2> in_source(GstBuffer* batch, int item, double x, double y) {
  const auto number = [&](const char* name) {
    return g_value_get_double(item_field(batch, item, name));
  };
  return {number("xx") * x + number("xy") * y + number("x0"),
          number("yx") * x + number("yy") * y + number("y0")};
}

auto is_at(double x, double y) {
  return testing::Pointwise(testing::DoubleNear(1e-9), std::array{x, y});
}

TEST_P(Tensor, EveryLayoutTypeAndFitIsExact) {
  const Image input = Image::noise(raw_caps("NV12", 42, 21));
  for (const char* layout : {"nchw", "nhwc"}) {
    for (const char* type : {"float32", "float16", "uint8"}) {
      for (const auto& [fit, channels, picture] :
           {std::tuple("letterbox", "rgb", Area{0, 4, 22, 11}),
            {"stretch", "bgr", {0, 0, 22, 19}},
            {"crop", "rgb", {-8, 0, 38, 19}},
            {"letterbox align-y=1", "gray", {0, 8, 22, 11}}}) {
        TensorForm form{22, 19, layout, type, channels, {0.485, 0.456, 0.406}, {0.3, 0.25, 0.2}};
        if (form.channels == "gray") form.mean = form.deviation = {0.5, 0.5, 0.5};
        const Harness harness(on_path(form.element() + " fit=" + fit), input.caps());
        EXPECT_TRUE(form.holds(
            values_of(harness, input), 0,
            exact_scale(input, form.picture(), {.picture = picture, .border = kTensorBorder})))
            << fit;
        expect_path(harness.element());
      }
    }
  }
}

TEST_P(Tensor, ItemsAreUprightSdrAndOfSquarePixels) {
  const TensorForm form{21, 21};
  const auto expect = [&](const Harness& harness, const Image& input, Scaling how, double codes) {
    how.border = kTensorBorder;
    BufferPtr batch = batch_of(harness, input.to_buffer());
    EXPECT_TRUE(
        form.holds(bytes_of(batch.get()), 0, exact_scale(input, form.picture(), how), codes))
        << input.caps();
    expect_path(harness.element());
    return batch;
  };
  for (const char* format : {"RGB", "BGRx", "I420_10LE", "v210", "GRAY8"}) {
    const Image wide = Image::noise(raw_caps(format, 30, 20, "pixel-aspect-ratio=2/1"));
    expect(Harness(on_path(form.element()), wide.caps()), wide, {.picture = Area{0, 7, 21, 7}},
           0.05);
  }
  const Image hdr = Image::noise(raw_caps("P010_10LE", 42, 42, "colorimetry=bt2100-pq"));
  expect(Harness(on_path(form.element()), hdr.caps()), hdr, {.tone = ToneMapping{}}, 1.5);

  const Image phone = Image::noise(raw_caps("I420", 42, 14));
  const Harness turned(on_path(form.element()), phone.caps());
  gst_harness_push_event(turned.get(), gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION,
                                                                          "rotate-90", nullptr)));
  const BufferPtr batch =
      expect(turned, phone, {.picture = Area{7, 0, 7, 21}, .direction = "90r"}, 0.05);
  EXPECT_THAT(in_source(batch.get(), 0, 14, 7), is_at(14, 14));
  EXPECT_EQ(g_value_get_int(item_field(batch.get(), 0, "source-height")), 42);
}

TEST_P(Tensor, InterlacedVideoIsNotCombed) {
  const TensorForm form{16, 16};
  const auto top = [](int c, int x, int) { return 9 * x + 30 * c; };
  const Image woven(raw_caps("RGB", 16, 16, "interlace-mode=interleaved"),
                    [&](int c, int x, int y) { return y % 2 == 0 ? top(c, x, y) : 255; });
  const Harness harness(on_path(form.element()), woven.caps());
  EXPECT_TRUE(form.holds(values_of(harness, woven), 0, Image(raw_caps("RGB", 16, 16), top)));
  expect_path(harness.element());
}

TEST_P(Tensor, EachDetectionIsAnItemWhereverItLies) {
  const TensorForm form{12, 10, "nchw", "float16"};
  const Image input = Image::noise(raw_caps("NV12", 64, 48));
  const Harness harness(on_path(form.element() + " roi=face fit=stretch batch=4"), input.caps());
  const uint64_t built = count_of(harness.element(), "programs-built");
  BufferPtr frame = with_boxes(
      input, {{5, 7, 31, 23}, {-6, 38, 24, 20}, {9, 9, 0, 0}, {900, 0, 8, 8}, {40, 3, 5, 4}});
  add_boxes(frame.get(), {{0, 0, 9, 9}}, "plate");
  const BufferPtr first = batch_of(harness, std::move(frame));
  const BufferPtr second(gst_harness_try_pull(harness.get()));
  ASSERT_TRUE(second);
  const Image border = exact_fill(form.picture(), kTensorBorder);
  const std::vector<uint8_t> values = bytes_of(first.get());
  EXPECT_TRUE(
      form.holds(values, 0, exact_scale(input, border.info, {.crop = Area{5, 7, 31, 23}}), 0.3));
  EXPECT_TRUE(form.holds(
      values, 1,
      exact_scale(
          input, border.info,
          {.crop = Area{0, 38, 18, 10}, .picture = Area{3, 0, 9, 5}, .border = kTensorBorder}),
      0.3));
  EXPECT_TRUE(form.holds(values, 2, border));
  EXPECT_TRUE(form.holds(values, 3, border));
  EXPECT_THAT(in_source(first.get(), 1, 12, 10), is_at(18, 58));
  EXPECT_STREQ(g_value_get_string(item_field(first.get(), 0, "type")), "face");

  const std::vector<uint8_t> rest = bytes_of(second.get());
  EXPECT_EQ(count_in(first.get()), 4);
  EXPECT_EQ(count_in(second.get()), 1);
  EXPECT_TRUE(
      form.holds(rest, 0, exact_scale(input, border.info, {.crop = Area{40, 3, 5, 4}}), 0.3));
  EXPECT_EQ(std::count(rest.begin() + 720, rest.end(), 0), 3 * form.item_bytes());
  EXPECT_FALSE(harness.push_and_pull(input.to_buffer()));
  EXPECT_EQ(count_of(harness.element(), "programs-built"), built);
  expect_path_by_name(harness.element());
}

TEST_P(Tensor, BatchesSpanFramesAndTheLastIsSentAtTheEnd) {
  for (const char* type : {"uint8", "float32"}) {
    const TensorForm form{7, 5, "nhwc", type};
    const std::string caps = raw_caps("I420", 21, 15);
    const Harness harness(on_path(form.element() + " batch=6"), caps);
    for (unsigned number = 0; number < 8; ++number) {
      BufferPtr frame = Image::noise(caps, number).to_buffer();
      GST_BUFFER_PTS(frame.get()) = number * GST_SECOND;
      gst_harness_push(harness.get(), frame.release());
    }
    EXPECT_EQ(gst_harness_buffers_received(harness.get()), 1);
    gst_harness_push_event(harness.get(), gst_event_new_eos());
    EXPECT_STREQ(gst_structure_get_string(gst_caps_get_structure(harness.output_caps().get(), 0),
                                          "dimensions"),
                 "3:7:5:6");
    unsigned number = 0;
    for (const int count : {6, 2}) {
      const BufferPtr batch(gst_harness_try_pull(harness.get()));
      ASSERT_TRUE(batch);
      ASSERT_EQ(count_in(batch.get()), count);
      const std::vector<uint8_t> values = bytes_of(batch.get());
      ASSERT_EQ(values.size(), 6 * form.item_bytes());
      for (int slot = 0; slot < count; ++slot, ++number) {
        EXPECT_TRUE(
            form.holds(values, slot, exact_scale(Image::noise(caps, number), form.picture())));
        EXPECT_EQ(g_value_get_uint64(item_field(batch.get(), slot, "timestamp")),
                  number * GST_SECOND);
      }
      EXPECT_THAT(std::vector(values.begin() + count * std::ssize(values) / 6, values.end()),
                  testing::Each(0));
    }
    expect_path_by_name(harness.element());
  }
}

INSTANTIATE_FOR_EVERY_PATH(Tensor);

TEST(Tensors, AFlushForgetsTheItemsThatWait) {
  const TensorForm form{4, 4};
  const Image late = Image::noise(raw_caps("RGB", 4, 4), 2);
  const Harness harness(form.element() + " batch=2", late.caps());
  EXPECT_FALSE(harness.push_and_pull(Image::noise(late.caps()).to_buffer()));
  harness.flush();
  EXPECT_FALSE(harness.push_and_pull(late.to_buffer()));
  EXPECT_TRUE(form.holds(values_of(harness, late), 0, late));
}

TEST(Tensors, MeansMayBePastedFromPython) {
  const Image input = Image::noise(raw_caps("RGB", 4, 4));
  for (const char* typed : {"[0.1, 0.2, 0.3]", "(0.1,0.2,0.3,)", " 0.1 0.2  0.3"}) {
    const Harness harness("cltensor width=4 height=4", input.caps());
    harness.set("mean", typed);
    EXPECT_TRUE((TensorForm{4, 4, "nchw", "float32", "rgb", {0.1, 0.2, 0.3}})
                    .holds(values_of(harness, input), 0, input));
  }
}

TEST(Tensors, MistakesAreErrorsThatNameTheCure) {
  for (const auto& [settings, complaint] : {std::pair("mean=0,5,0,5,0,5", "or three"),
                                            {"mean=red", "other than numbers"},
                                            {"mean=nan", "other than numbers"},
                                            {"std=1,0,1", "not above 0"},
                                            {"channels=gray mean=1,2,3", "Give one number"},
                                            {"batch=4096", "under 1 GiB"},
                                            {"! other/tensors,types=uint8", "to what it takes"}}) {
    EXPECT_THAT(
        Pipeline(std::string("videotestsrc num-buffers=1 ! cltensor ") + settings + " ! fakesink")
            .run(),
        HasSubstr(complaint));
  }
}

}  // namespace
}  // namespace clvideo::test

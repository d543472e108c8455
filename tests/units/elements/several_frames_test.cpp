// Plans that no GstBaseTransform could run, on an element that is not one.
#include <cmath>

#include "plan/copy_plan.hpp"
#include "support/accuracy.hpp"
#include "support/reference.hpp"
#include "units/elements/plan_runner.hpp"

namespace clvideo {
namespace {

using test::Image;
using test::raw_caps;

class SeveralFrames : public PlanRunner {
 protected:
  // A quarter of the first and last, and half of the one between.
  Image blend(const std::array<InputFrame, 3>& frames) {
    const Stream& stream = *frames[0].stream;
    PlanBuilder builder;
    const Layer to = layers_of(begin_output(builder, stream.picture), kWholeFrame).front();
    JoinJob job{{.area = to.area(), .target = to.window}};
    std::vector<View> sources;
    for (int index = 0; index < 3; ++index) {
      const Layer from = layers_of(add_input(builder, stream.picture, index), kWholeFrame).front();
      job.window_in(index) = from.window;
      sources.push_back(from.view);
    }
    const ConvertColor::Matrix weights{.columns = {0.25, 0, 0, 0, 0.5, 0, 0, 0, 0.25}};
    builder.add({sources, to.view, ConvertColor{{.matrix = weights}, {job}}});
    const BufferPtr result =
        run(builder.finish(), {frames.begin(), frames.end()}, stream, stream.picture);
    return Image::from_buffer(result.get(), stream.info);
  }

  uint64_t transfers() const {
    guint64 uploads = 0;
    guint64 copies = 0;
    gst_structure_get(stats().get(), "uploads", G_TYPE_UINT64, &uploads, "host-copies",
                      G_TYPE_UINT64, &copies, nullptr);
    return uploads + copies;
  }
};

Image exact_blend(const Source& first, const Source& second, const Source& third) {
  return {first.image.caps(), [&](int /*component*/, int x, int y) {
            const auto at = [&](const Source& source) {
              return source.image.components[0].at(x, y);
            };
            return (at(first) + 2 * at(second) + at(third)) / 4;
          }};
}

// Sums of these never end in a half, whose rounding would be biased.
Source multiples_of_four(unsigned seed) {
  Image image = Image::noise(raw_caps("GRAY8", 67, 35), seed);
  for (double& code : image.components[0].values) code -= std::fmod(code, 4);
  return Source(image);
}

TEST_P(SeveralFrames, APlanReadsThree) {
  const Source a = multiples_of_four(1);
  const Source b = multiples_of_four(2);
  const Source c = multiples_of_four(3);
  // Recycled memory takes another way than new memory does.
  for (int round = 0; round < 3; ++round)
    EXPECT_EQ(blend({a.frame(), b.frame(), c.frame()}).components, exact_blend(a, b, c).components);
  EXPECT_EQ(blend({a.frame(), a.frame(), c.frame()}).components, exact_blend(a, a, c).components);
}

TEST_P(SeveralFrames, ThatAreHeldOnTheDeviceAreUploadedOnce) {
  const std::array sources{multiples_of_four(1), multiples_of_four(2), multiples_of_four(3)};
  const Stream& stream = sources[0].stream;
  std::vector<BufferPtr> held;
  held.reserve(sources.size());
  for (const Source& source : sources)
    held.push_back(
        run(plan_copy(stream.picture, stream.picture), {source.frame()}, stream, stream.picture));
  const uint64_t before = transfers();
  const auto frame = [&](int index) { return stored_frame(held.at(index).get(), stream); };
  for (const auto& [a, b, c] : {std::array{0, 0, 1}, {0, 1, 2}, {1, 2, 2}}) {
    EXPECT_EQ(blend({frame(a), frame(b), frame(c)}).components,
              exact_blend(sources.at(a), sources.at(b), sources.at(c)).components);
  }
  EXPECT_EQ(transfers(), before);
  EXPECT_EQ(blend({frame(2), sources[1].frame(), frame(0)}).components,
            exact_blend(sources[2], sources[1], sources[0]).components);
}

TEST_P(SeveralFrames, MoreThanALaunchCanBindMakeAWall) {
  const std::string color = "colorimetry=bt709,chroma-site=jpeg";
  const Stream wall = stream_of(raw_caps("NV12", 4 * 22, 2 * 14, color));
  const std::array formats{"NV12", "NV12", "I420", "NV12", "v210", "NV12", "P010_10LE", "NV12"};
  std::deque<Source> sources;
  std::vector<InputFrame> inputs;
  std::vector<Rect> tiles;
  BlurFilters filters;
  PlanBuilder builder;
  builder.keep(filters.begin_plan());
  const Operand output = begin_output(builder, wall.picture);
  for (int i = 0; i < std::ssize(formats); ++i) {
    sources.emplace_back(
        Image::noise(raw_caps(formats.at(i), 36 + 6 * i, 20 + 2 * i, color), i + 1));
    inputs.push_back(sources.back().frame());
    tiles.push_back({{i % 4 * 22, i % 4 * 22 + 22}, {i / 4 * 14, i / 4 * 14 + 14}});
    const Operand from = add_input(builder, inputs.back().picture, i);
    const Operand to = output.window(tiles.back());
    add_scale(builder, from, to, onto_all_of(from.picture, to.picture), filters);
  }
  const Image result =
      Image::from_buffer(run(builder.finish(), inputs, wall, wall.picture).get(), wall.info);

  for (size_t i = 0; i < tiles.size(); ++i) {
    const Image tile(raw_caps("NV12", 22, 14, color), [&](int component, int x, int y) {
      const int sub = component == 0 ? 1 : 2;
      return result.components[component].at(tiles[i].x.begin / sub + x,
                                             tiles[i].y.begin / sub + y);
    });
    EXPECT_TRUE(
        is_within(test::Limit::filtered, tile, test::exact_scale(sources[i].image, tile.info)))
        << i;
  }
}

double value_of_half(double code) {
  const auto bits = static_cast<int>(code);
  const int exponent = bits >> 10 & 31;
  const double size =
      std::ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

TEST_P(SeveralFrames, APlanWritesTwoWindowsOfAHalfFloatOutput) {
  const Size slot{37, 21};
  const Source rgb(Image::noise(raw_caps("RGB", 90, 50)));
  // Its colours are all inside the gamut, because floats are not clipped.
  const Source yuv(Image(raw_caps("NV12", 48, 20, "colorimetry=bt709"), [](int component, int x,
                                                                           int y) {
    return component == 0 ? 70 + (7 * x + 13 * y) % 100 : 112 + (5 * x + 3 * y * component) % 32;
  }));
  const test::Scaling letterbox{.picture = test::Area{0, 3, slot.width, 15}, .border = 0xff204080};
  const GstVideoInfo slot_info = test::info_for(raw_caps("RGBA64_LE", slot.width, slot.height));
  const std::array expected{test::exact_scale(rgb.image, slot_info),
                            test::exact_scale(yuv.image, slot_info, letterbox)};

  // These formats only lend their layouts: planes, and interleaved channels.
  for (const char* layout : {"Y444_16LE", "RGBA64_LE"}) {
    const Stream batch = stream_of(raw_caps(layout, slot.width, 2 * slot.height));
    Picture halves = batch.picture;
    halves.format.model = ColorModel::rgb;
    halves.format.type = SampleType::f16;

    BlurFilters filters;
    PlanBuilder builder;
    builder.keep(filters.begin_plan());
    const Operand output = begin_output(builder, halves);
    for (int i = 0; i < 2; ++i) {
      const Operand from = add_input(builder, (i == 0 ? rgb : yuv).stream.picture, i);
      const Operand to = output.window({{0, slot.width}, {i * slot.height, (i + 1) * slot.height}});
      Scaling scaling = onto_all_of(from.picture, to.picture);
      if (i == 1) scaling.framing.placement.y = {3, 18};
      scaling.border_color = letterbox.border;
      add_scale(builder, from, to, scaling, filters);
    }
    const Image result = Image::from_buffer(
        run(builder.finish(), {rgb.frame(), yuv.frame()}, batch, halves).get(), batch.info);

    double worst = 0;
    for (size_t channel = 0; channel < result.components.size(); ++channel) {
      for (int y = 0; y < 2 * slot.height; ++y) {
        for (int x = 0; x < slot.width; ++x) {
          const double exact =
              expected.at(y / slot.height).components[channel].at(x, y % slot.height) / 65535;
          const double half_a_step = exact / 2048 + 1e-5;
          worst =
              std::max(worst, std::abs(value_of_half(result.components[channel].at(x, y)) - exact) /
                                  half_a_step);
        }
      }
    }
    EXPECT_LE(worst, 1) << layout;
  }
}

INSTANTIATE_FOR_EVERY_PATH(SeveralFrames);

}  // namespace
}  // namespace clvideo

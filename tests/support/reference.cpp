#include "support/reference.hpp"

#include <cmath>
#include <map>
#include <numbers>

namespace clvideo::test {
namespace {

// For one output sample: source index and weight.
using Taps = std::vector<std::pair<int, double>>;
using TapsFor = std::function<Taps(int)>;
using Pixel = std::array<double, 4>;

Samples filter_rows_and_turn(const Samples& in, int count, const TapsFor& taps_for) {
  Samples out(in.height, count);
  for (int j = 0; j < count; ++j) {
    const Taps taps = taps_for(j);
    double total = 0;
    for (const auto& [index, weight] : taps) total += weight;
    for (int y = 0; y < in.height; ++y) {
      double sum = 0;
      for (const auto& [index, weight] : taps) sum += weight * in.at(index, y);
      out.at(y, j) = sum / total;
    }
  }
  return out;
}

Samples turned(const Samples& in) {
  return filter_rows_and_turn(in, in.width, [](int j) { return Taps{{j, 1}}; });
}

bool has_alpha(const GstVideoInfo& info) {
  return info.finfo->n_components == 4;
}

bool is_weighted(const GstVideoInfo& input, const GstVideoInfo& output, const Scaling& scaling) {
  return scaling.premultiply && has_alpha(input) && has_alpha(output);
}

// The mean alpha of each sample's pixels. Never quite 0, so that colour survives where everything
// is transparent.
Samples alpha_under(const Image& image, int c) {
  const Samples& grid = image.components[c];
  const auto means = [](int sub, int count, int stride) {
    return [=](int j) {
      Taps taps;
      const int parity = j % stride;
      for (int i = j / stride * sub; i < (j / stride + 1) * sub; ++i)
        taps.emplace_back(std::min(i, (count - 1 - parity) / stride) * stride + parity, 1);
      return taps;
    };
  };
  const GstVideoInfo& info = image.info;
  const Samples& alpha = image.components[3];
  const int stride = info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ? 2 : 1;
  Samples under = filter_rows_and_turn(
      filter_rows_and_turn(alpha, grid.width, means(1 << info.finfo->w_sub[c], alpha.width, 1)),
      grid.height, means(1 << info.finfo->h_sub[c], alpha.height, stride));
  for (double& value : under.values) value += 1e-12;
  return under;
}

Samples filtered(const Image& image, int c, bool weighted,
                 const std::function<Samples(const Samples&)>& filter) {
  if (!weighted) return filter(image.components[c]);
  const Samples alpha = alpha_under(image, c);
  Samples sums = filter(alpha);
  if (c == 3) return sums;
  Samples color = image.components[c];
  std::ranges::transform(color.values, alpha.values, color.values.begin(), std::multiplies());
  color = filter(color);
  std::ranges::transform(
      color.values, sums.values, color.values.begin(),
      [](double value, double weight) { return weight > 0 ? value / weight : 0; });
  return color;
}

// ---- Colour

std::pair<double, double> zero_and_span(const GstVideoInfo& info, int c) {
  const double step = std::pow(2.0, info.finfo->depth[c] - 8.0);
  const bool chroma = GST_VIDEO_INFO_IS_YUV(&info) && (c == 1 || c == 2);
  if (c == 3 || info.colorimetry.range != GST_VIDEO_COLOR_RANGE_16_235)
    return {chroma ? 128 * step : 0, 256 * step - 1};
  return chroma ? std::pair(128 * step, 224 * step) : std::pair(16 * step, 219 * step);
}

std::pair<double, double> luma_weights(const GstVideoInfo& info) {
  if (info.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT709) return {0.2126, 0.0722};
  if (info.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT2020) return {0.2627, 0.0593};
  return {0.299, 0.114};
}

Pixel rgba_from(const GstVideoInfo& info, Pixel codes) {
  Pixel v{0, 0, 0, 1};
  for (int c = 0; c < static_cast<int>(info.finfo->n_components); ++c) {
    v.at(c) = (codes.at(c) - zero_and_span(info, c).first) / zero_and_span(info, c).second;
  }
  if (GST_VIDEO_INFO_IS_RGB(&info)) return v;
  const auto [kr, kb] = luma_weights(info);
  const double kg = 1 - kr - kb;
  return {v[0] + (2 - 2 * kr) * v[2],
          v[0] - kb * (2 - 2 * kb) / kg * v[1] - kr * (2 - 2 * kr) / kg * v[2],
          v[0] + (2 - 2 * kb) * v[1], v[3]};
}

double code_from(const GstVideoInfo& info, int c, Pixel v) {
  if (!GST_VIDEO_INFO_IS_RGB(&info)) {
    const auto [kr, kb] = luma_weights(info);
    const double y = kr * v[0] + (1 - kr - kb) * v[1] + kb * v[2];
    v = {y, (v[2] - y) / (2 - 2 * kb), (v[0] - y) / (2 - 2 * kr), v[3]};
  }
  return zero_and_span(info, c).first + zero_and_span(info, c).second * v.at(c);
}

Pixel pixel_at(const std::vector<Samples>& components, size_t index) {
  Pixel pixel{};
  for (size_t c = 0; c < components.size(); ++c) pixel.at(c) = components[c].values[index];
  return pixel;
}

// ---- Scaling

double sinc(double x) {
  return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

double kernel(const Scaling& s, double x) {
  const std::map<std::string, std::pair<double, double>> cubics{{"hermite", {0, 0}},
                                                                {"spline", {1, 0}},
                                                                {"catrom", {0, 0.5}},
                                                                {"mitchell", {1.0 / 3, 1.0 / 3}}};
  x = std::abs(x);
  const auto within = [&](double radius) { return x < radius - 1e-7; };
  if (s.method == "4-tap") return within(2) ? sinc(x) : 0;
  if (s.method == "sinc") return within(s.envelope) ? sinc(x) : 0;
  if (s.method == "lanczos")
    return within(s.envelope) ? (sinc(x) - s.sharpen) * sinc(x / s.envelope) : 0;
  if (!cubics.contains(s.method)) return std::max(0.0, 1 - x);
  const auto [b, c] = cubics.at(s.method);
  if (x < 1)
    return ((12 - 9 * b - 6 * c) * x * x * x + (-18 + 12 * b + 6 * c) * x * x + (6 - 2 * b)) / 6;
  if (x >= 2) return 0;
  return ((-b - 6 * c) * x * x * x + (6 * b + 30 * c) * x * x + (-12 * b - 48 * c) * x +
          (8 * b + 24 * c)) /
         6;
}

// One component along one axis, and the stretch of luma pixels that is mapped.
struct Axis {
  Axis(const GstVideoInfo& info, int c, bool vertical, const Area& area, int buffer_field)
      : sub(1 << (vertical ? info.finfo->h_sub[c] : info.finfo->w_sub[c])),
        count(vertical ? GST_VIDEO_INFO_COMP_HEIGHT(&info, c)
                       : GST_VIDEO_INFO_COMP_WIDTH(&info, c)),
        start(vertical ? area.y : area.x),
        length(vertical ? area.height : area.width),
        woven(vertical && info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED),
        lone(vertical && info.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE),
        field(buffer_field) {
    const int flag = vertical ? GST_VIDEO_CHROMA_SITE_V_COSITED : GST_VIDEO_CHROMA_SITE_H_COSITED;
    site = (info.chroma_site & flag) != 0 ? 0.5 : sub / 2.0;
  }

  int frame_row(int index) const { return lone ? 2 * index + field : index; }

  int sub, count, start, length;
  bool woven, lone;
  int field;
  double site = 0;
};

TapsFor scale_taps(const Scaling& s, const Axis& from, const Axis& to, bool flip, double corner) {
  return [=](int j) {
    const double ratio = static_cast<double>(from.length) / to.length * s.zoom[2];
    double luma = (to.sub * to.frame_row(j) + to.site - to.start) * ratio + corner * from.length;
    luma = from.start + (flip ? from.length - luma : luma);
    // In the rows of one field, where there are fields.
    const int stride = from.woven || from.lone ? 2 : 1;
    const int parity = to.frame_row(j) % stride;
    const double centre = ((luma - from.site) / from.sub - parity) / stride;
    const int first = (from.start / from.sub - parity + stride - 1) / stride;
    const int last = ((from.start + from.length - 1) / from.sub - parity) / stride;
    const auto source = [&](double i) {
      const int index = std::clamp(static_cast<int>(i), first, last);
      return from.woven ? 2 * index + parity : index;
    };
    const double step = ratio * to.sub / from.sub;
    if (s.method == "nearest-neighbour" ||
        (step == 1 && std::abs(centre - std::round(centre)) < 1e-9)) {
      return Taps{{source(std::floor(centre + 0.5 + (flip ? -1e-9 : 1e-9))), 1}};
    }
    if (s.method == "area") {
      Taps shares;
      const double end = centre + 0.5 + step / 2;
      for (int i = static_cast<int>(std::floor(end - step)); i < end; ++i)
        shares.emplace_back(source(i), std::min(i + 1.0, end) - std::max<double>(i, end - step));
      return shares;
    }
    const double width = (s.antialias ? std::max(1.0, step) : 1) / s.sharpness;
    Taps taps;
    for (int i = static_cast<int>(centre - 5 * width) - 1; i <= centre + 5 * width; ++i) {
      if (const double weight = kernel(s, (i - centre) / width); weight != 0)
        taps.emplace_back(source(i), weight);
    }
    return taps;
  };
}

// Every component of the input, on the grid of one component of the output.
std::vector<Samples> on_grid(const Image& input, const GstVideoInfo& output, int grid,
                             const Scaling& s, bool is_blended = false) {
  const std::map<std::string, std::array<bool, 3>> turns{
      {"identity", {false, false, false}}, {"horiz", {false, true, false}},
      {"vert", {false, false, true}},      {"180", {false, true, true}},
      {"ul-lr", {true, false, false}},     {"90r", {true, true, false}},
      {"90l", {true, false, true}},        {"ur-ll", {true, true, true}}};
  const auto [swap, flip_x, flip_y] = turns.at(s.direction);
  const Area crop = s.crop.value_or(Area{0, 0, input.info.width, input.info.height});
  const Area picture = s.picture.value_or(Area{0, 0, output.width, output.height});
  const bool weighted = is_blended || is_weighted(input.info, output, s);
  const Axis to_x(output, grid, false, picture, s.field);
  const Axis to_y(output, grid, true, picture, s.field);
  std::vector<Samples> result;
  result.reserve(input.components.size());
  for (int c = 0; c < static_cast<int>(input.components.size()); ++c) {
    result.push_back(filtered(
        input, c, weighted, [&, swap = swap, flip_x = flip_x, flip_y = flip_y](const Samples& in) {
          const Samples across = filter_rows_and_turn(
              swap ? turned(in) : in, to_x.count,
              scale_taps(s, Axis(input.info, c, swap, crop, s.field), to_x, flip_x, s.zoom[0]));
          return filter_rows_and_turn(
              across, to_y.count,
              scale_taps(s, Axis(input.info, c, !swap, crop, s.field), to_y, flip_y, s.zoom[1]));
        }));
  }
  return result;
}

// RGB at the same size in 16-bit codes, unclipped, changed pixel by pixel.
Image relit(const GstVideoInfo& info, const std::vector<Samples>& components,
            const GstVideoInfo& like, const std::function<Rgb(Rgb)>& change) {
  GstVideoInfo rgb;
  gst_video_info_set_interlaced_format(&rgb, GST_VIDEO_FORMAT_ARGB64, like.interlace_mode,
                                       like.width, like.height);
  Image result(rgb);
  for (size_t i = 0; i < components[0].values.size(); ++i) {
    const Pixel v = rgba_from(info, pixel_at(components, i));
    const Rgb changed = change({v[0], v[1], v[2]});
    for (int c = 0; c < 4; ++c)
      result.components[c].values[i] = 65535 * (c < 3 ? changed.at(c) : v[3]);
  }
  return result;
}

// Applied to what lies in 0..1.
std::function<Rgb(Rgb)> each_through(double (*curve)(GstVideoTransferFunction, double),
                                     GstVideoTransferFunction which) {
  return [=](Rgb v) {
    for (double& c : v) c = c > 0 && c < 1 ? curve(which, c) : c;
    return v;
  };
}

// ---- Blurring

Taps blur_taps(const Blurring& b, double sigma, int j, int count) {
  const auto mirrored = [&](int i) {
    while (i < 0 || i >= count) i = i < 0 ? -1 - i : 2 * count - 1 - i;
    return i;
  };
  std::vector<double> weights(count);
  if (b.method == "box") {
    // Widen a tap at a time, and take as much of the last pair as the variance needs.
    double mass = weights[j] = 1;
    double moment = 0;
    for (int d = 1; moment < sigma * sigma * mass - 1e-9; ++d) {
      const double outer = 1.0 * d * d - sigma * sigma;
      const double share =
          outer > 0 ? std::min(1.0, (sigma * sigma * mass - moment) / (2 * outer)) : 1;
      weights[mirrored(j - d)] += share;
      weights[mirrored(j + d)] += share;
      mass += 2 * share;
      moment += 2 * share * d * d;
    }
  } else {
    const int reach = static_cast<int>(7 * std::abs(sigma)) + 1;
    double total = 0;
    for (int d = -reach; d <= reach; ++d) {
      const double weight = std::exp(-d * d / (2 * sigma * sigma));
      weights[mirrored(j + d)] += weight;
      total += weight;
    }
    if (sigma < 0) weights[j] -= 2 * total;
  }
  Taps taps;
  for (int i = 0; i < count; ++i) {
    if (weights[i] != 0) taps.emplace_back(i, weights[i]);
  }
  return taps;
}

TapsFor blur_axis(const Blurring& b, const Axis& axis) {
  return [=](int j) {
    const int stride = axis.woven ? 2 : 1;
    const int parity = j % stride;
    Taps taps;
    if (b.method == "pixelate") {
      const auto cell = [&](int i) {
        return std::floor((axis.frame_row(i) + 0.5) * axis.sub / std::round(2 * b.sigma));
      };
      for (int i = parity; i < axis.count; i += stride) {
        if (cell(i) == cell(j)) taps.emplace_back(i, 1);
      }
      return taps;
    }
    const double sigma = b.sigma / axis.sub / (axis.woven || axis.lone ? 2 : 1);
    taps = blur_taps(b, sigma, j / stride, (axis.count - parity + stride - 1) / stride);
    for (auto& tap : taps) tap.first = tap.first * stride + parity;
    return taps;
  };
}

}  // namespace

Image exact_scale(const Image& input, const GstVideoInfo& output, const Scaling& scaling) {
  const GstVideoTransferFunction curve = input.info.colorimetry.transfer;
  const Scaling in_place{.method = scaling.method, .premultiply = false};
  const auto graded = [&](Rgb v) {
    if (!scaling.lut) return v;
    v = scaling.lut(v);
    for (double& c : v) c = std::clamp(c, 0.0, 1.0);
    return v;
  };
  if (const std::optional<ToneMapping> tone = scaling.tone;
      tone || (scaling.lut && !scaling.linear_light)) {
    const auto to_sdr = [&](const Rgb& v) {
      return tone ? exact_tone_map(curve, graded(v), *tone) : graded(v);
    };
    return exact_scale(relit(input.info, on_grid(input, output, 0, scaling), output, to_sdr),
                       output, in_place);
  }
  if (scaling.linear_light) {
    Scaling plain = scaling;
    plain.linear_light = false;
    const Image linear =
        relit(input.info, on_grid(input, input.info, 0, in_place), input.info,
              [&](const Rgb& v) { return each_through(sdr_to_light, curve)(graded(v)); });
    Image coded = relit(linear.info, on_grid(linear, output, 0, plain), output,
                        each_through(light_to_sdr, curve));
    coded.weighted = is_weighted(input.info, output, scaling);
    return exact_scale(coded, output, in_place);
  }
  Image result(output);
  result.weighted = input.weighted || is_weighted(input.info, output, scaling);
  GstVideoInfo coding = output;
  if (GST_VIDEO_INFO_IS_GRAY(&output) && GST_VIDEO_INFO_IS_YUV(&input.info))
    coding.colorimetry.matrix = input.info.colorimetry.matrix;
  std::vector<Samples> sources;
  for (int c = 0; c < static_cast<int>(result.components.size()); ++c) {
    if (c == 0 || output.finfo->w_sub[c] != output.finfo->w_sub[c - 1])
      sources = on_grid(input, output, c, scaling);
    for (size_t i = 0; i < sources[0].values.size(); ++i) {
      result.components[c].values[i] =
          code_from(coding, c, rgba_from(input.info, pixel_at(sources, i)));
    }
  }
  return scaling.picture ? pasted(exact_fill(output, scaling.border), result, *scaling.picture)
                         : result;
}

Image exact_blend(Image below, const Image& input, const Scaling& scaling, double opacity,
                  bool replaces) {
  const GstVideoInfo& info = below.info;
  const Area area = scaling.picture.value_or(Area{0, 0, info.width, info.height});
  const bool has_effect = has_alpha(input.info) && (has_alpha(info) || !replaces);
  if (replaces && !has_alpha(info)) opacity = 1;
  const Image before = below;
  for (int c = 0; c < static_cast<int>(below.components.size()); ++c) {
    const std::vector<Samples> sources = on_grid(input, info, c, scaling, has_effect);
    const std::optional<Samples> alphas =
        has_alpha(info) ? std::optional(alpha_under(before, c)) : std::nullopt;
    Samples& samples = below.components[c];
    const auto share = [](int sample, int sub, int begin, int length, int size) {
      const int first = sample << sub;
      const int end = std::min(first + (1 << sub), size);
      return std::max(std::min(end, begin + length) - std::max(first, begin), 0) /
             static_cast<double>(end - first);
    };
    for (size_t i = 0; i < samples.values.size(); ++i) {
      const double inside =
          share(static_cast<int>(i % samples.width), static_cast<int>(info.finfo->w_sub[c]), area.x,
                area.width, info.width) *
          share(static_cast<int>(i / samples.width), static_cast<int>(info.finfo->h_sub[c]), area.y,
                area.height, info.height);
      const Pixel v = rgba_from(input.info, pixel_at(sources, i));
      const double laid = inside * opacity * (has_effect ? std::clamp(v[3], 0.0, 1.0) : 1);
      const double kept =
          (1 - (replaces ? inside : laid)) * (alphas ? alphas->values[i] / below.max_code(3) : 1);
      if (inside == 0) continue;
      samples.values[i] =
          c == 3 ? (laid + kept) * below.max_code(3)
                 : (laid * code_from(info, c, v) + kept * samples.values[i]) / (laid + kept);
    }
  }
  below.weighted = has_alpha(info);
  return below;
}

Image exact_blur(const Image& input, const Blurring& blurring) {
  Image result = input;
  const bool weighted = blurring.premultiply && has_alpha(input.info);
  for (int c = 0; c < static_cast<int>(result.components.size()); ++c) {
    result.components[c] = filtered(input, c, weighted, [&](Samples samples) {
      for (const bool vertical : {false, true}) {
        const Axis axis(input.info, c, vertical, {}, 0);
        samples = filter_rows_and_turn(samples, axis.count, blur_axis(blurring, axis));
      }
      return samples;
    });
  }
  result.weighted |= weighted;
  return result;
}

Image exact_fill(const GstVideoInfo& info, uint32_t argb) {
  const auto byte = [&](int shift) { return (argb >> shift & 255) / 255.0; };
  Image result(info);
  for (int c = 0; c < static_cast<int>(result.components.size()); ++c) {
    std::ranges::fill(result.components[c].values,
                      code_from(info, c, {byte(16), byte(8), byte(0), byte(24)}));
  }
  return result;
}

Image pasted(Image under, const Image& over, const Area& area) {
  under.weighted |= over.weighted;
  const GstVideoFormatInfo& format = *under.info.finfo;
  const int rows = under.info.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE ? 2 : 1;
  for (size_t c = 0; c < under.components.size(); ++c) {
    for (int y = 0; y < under.components[c].height; ++y) {
      for (int x = 0; x < under.components[c].width; ++x) {
        if (area.holds(x << format.w_sub[c], rows * y << format.h_sub[c])) {
          under.components[c].at(x, y) = over.components[c].at(x, y);
        }
      }
    }
  }
  return under;
}

}  // namespace clvideo::test

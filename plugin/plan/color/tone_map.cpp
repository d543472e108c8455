#include "plan/color/tone_map.hpp"

#include <cmath>

namespace clvideo {
namespace {

constexpr double kPqPeak = 10000;
constexpr double kM1 = 2610.0 / 16384;
constexpr double kM2 = 2523.0 / 32;
constexpr double kC2 = 2413.0 / 128;
constexpr double kC3 = 2392.0 / 128;
constexpr double kC1 = kC3 - kC2 + 1;

constexpr double kHlgSystemGamma = 1.2;
constexpr double kHlgA = 0.17883277;
constexpr double kHlgC = 0.55991072952956;

double nits_of_pq(double signal) {
  const double root = std::pow(signal, 1 / kM2);
  return kPqPeak * std::pow(std::max(root - kC1, 0.0) / (kC2 - kC3 * root), 1 / kM1);
}

double pq_of_nits(double nits) {
  const double root = std::pow(nits / kPqPeak, kM1);
  return std::pow((kC1 + kC2 * root) / (1 + kC3 * root), kM2);
}

double scene_light_of_hlg(double signal) {
  return signal <= 0.5 ? signal * signal / 3
                       : (std::exp((signal - kHlgC) / kHlgA) + 1 - 4 * kHlgA) / 12;
}

double hlg_of_scene_light(double light) {
  return light <= 1.0 / 12 ? std::sqrt(3 * light)
                           : kHlgA * std::log(12 * light - 1 + 4 * kHlgA) + kHlgC;
}

// Above the knee, a Hermite spline in PQ flattens out as it reaches white.
double compressed(double nits, double peak, double white) {
  const double top = pq_of_nits(white) / pq_of_nits(peak);
  const double knee = std::max(0.0, 1.5 * top - 0.5);
  const double signal = pq_of_nits(nits) / pq_of_nits(peak);
  if (peak <= white || signal <= knee) return nits;
  const double t = (signal - knee) / (1 - knee);
  const double bent =
      knee + (1 - knee) * t * (1 - t) * (1 - t) + (top - knee) * t * t * (3 - 2 * t);
  return std::min(white, nits_of_pq(bent * pq_of_nits(peak)));
}

}  // namespace

ColorTransform tone_mapping(HdrCurve curve, double peak, double white,
                            const std::function<double(double)>& from_linear) {
  // Light up to white needs no compressing, so a lower peak would only clip it.
  peak = std::max(peak, white);
  const auto to_linear = [&](double signal) {
    return curve == HdrCurve::pq ? nits_of_pq(signal) / peak : scene_light_of_hlg(signal);
  };
  ColorTransform path(to_linear, from_linear);
  const auto gain = [&](double light) {
    return light > 0 ? compressed(light * peak, peak, white) / white / light : peak / white;
  };
  path.clips = true;
  path.tone.white = static_cast<float>(white / peak);
  path.tone.paling = 0.1F / std::max(1 - path.tone.white, 0.5F);
  path.tone.gain = std::make_shared<Curve>(gain, Curve::Steps::by_octave);
  if (curve == HdrCurve::hlg) {
    const auto to_display = [&](double luminance) {
      return kHlgDisplay / peak * std::pow(luminance, kHlgSystemGamma - 1);
    };
    path.tone.scene_gain = std::make_shared<Curve>(to_display, Curve::Steps::by_octave);
  }
  return path;
}

ColorTransform into_hdr(HdrCurve curve, double white,
                        const std::function<double(double)>& to_linear) {
  const auto from_linear = [&](double light) {
    return curve == HdrCurve::pq ? pq_of_nits(light * white) : hlg_of_scene_light(light);
  };
  ColorTransform path(to_linear, from_linear);
  path.clips = true;
  if (curve == HdrCurve::hlg) {
    const auto to_scene = [&](double luminance) {
      const double shown = std::max(luminance, 1e-9) * white / kHlgDisplay;
      return white / kHlgDisplay * std::pow(shown, 1 / kHlgSystemGamma - 1);
    };
    path.tone.scene_gain = std::make_shared<Curve>(to_scene, Curve::Steps::by_octave);
  }
  return path;
}

}  // namespace clvideo

#include "support/reference_light.hpp"

#include <algorithm>
#include <cmath>

namespace clvideo::test {
namespace {

// BT.2100, table 4.
double pq_eotf(double signal) {
  const double p = std::pow(signal, 1 / 78.84375);
  return 10000 *
         std::pow(std::max(p - 0.8359375, 0.0) / (18.8515625 - 18.6875 * p), 1 / 0.1593017578125);
}

// By bisection, so that it shares nothing with anybody's formula.
double pq_signal(double nits) {
  double low = 0;
  for (int bit = 1; bit < 44; ++bit) {
    const double higher = low + std::ldexp(1.0, -bit);
    if (pq_eotf(higher) <= nits) low = higher;
  }
  return low;
}

// BT.2100, table 5, for a display of 1000 nits.
Rgb hlg_eotf(Rgb v) {
  for (double& c : v)
    c = c <= 0.5 ? c * c / 3 : (std::exp((c - 0.55991073) / 0.17883277) + 0.28466892) / 12;
  const double luminance = 0.2627 * v[0] + 0.6780 * v[1] + 0.0593 * v[2];
  for (double& c : v) c *= 1000 * std::pow(luminance, 0.2);
  return v;
}

// BT.2390's EETF, with black at 0.
double eetf(double nits, const ToneMapping& how) {
  if (how.peak <= how.white) return std::min(nits, how.white);
  nits = std::min(nits, how.peak);
  const double range = pq_signal(how.peak);
  const double max_lum = pq_signal(how.white) / range;
  const double ks = 1.5 * max_lum - 0.5;
  const double e1 = pq_signal(nits) / range;
  if (e1 < ks) return nits;
  const double t = (e1 - ks) / (1 - ks);
  const double t2 = t * t;
  const double t3 = t2 * t;
  return pq_eotf(range * ((2 * t3 - 3 * t2 + 1) * ks + (t3 - 2 * t2 + t) * (1 - ks) +
                          (-2 * t3 + 3 * t2) * max_lum));
}

double luminance_709(const Rgb& v) {
  return 0.212639006 * v[0] + 0.715168679 * v[1] + 0.072192315 * v[2];
}

// The inverse of BT.2087's matrix, to more places.
Rgb bt2020_to_bt709(const Rgb& v) {
  return {1.660491002 * v[0] - 0.587641139 * v[1] - 0.072849863 * v[2],
          -0.124550475 * v[0] + 1.132899897 * v[1] - 0.008349423 * v[2],
          -0.018150763 * v[0] - 0.100578898 * v[1] + 1.118729661 * v[2]};
}

}  // namespace

double sdr_to_light(GstVideoTransferFunction curve, double signal) {
  if (curve == GST_VIDEO_TRANSFER_SRGB)
    return signal <= 0.04045 ? signal / 12.92 : std::pow((signal + 0.055) / 1.055, 2.4);
  return signal < 0.081 ? signal / 4.5 : std::pow((signal + 0.099) / 1.099, 1 / 0.45);
}

double light_to_sdr(GstVideoTransferFunction curve, double light) {
  if (curve == GST_VIDEO_TRANSFER_SRGB)
    return light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
  return light < 0.018 ? 4.5 * light : 1.099 * std::pow(light, 0.45) - 0.099;
}

Rgb exact_tone_map(GstVideoTransferFunction curve, Rgb signal, const ToneMapping& how) {
  for (double& c : signal) c = std::clamp(c, 0.0, 1.0);
  Rgb light = curve == GST_VIDEO_TRANSFER_SMPTE2084
                  ? Rgb{pq_eotf(signal[0]), pq_eotf(signal[1]), pq_eotf(signal[2])}
                  : hlg_eotf(signal);
  const double peak = std::max(how.peak, how.white);
  const double over_white = std::clamp(std::ranges::max(light), how.white, peak) - how.white;
  const double paling = over_white / std::max(peak - how.white, peak / 2) / 10;

  light = bt2020_to_bt709(light);
  const double gray = luminance_709(light);
  const double least = std::ranges::min(light);
  const double saturation = least < -1e-8 ? gray / (gray - least) : 1;
  for (double& c : light) c = std::max(0.0, gray + saturation * (c - gray));
  const double top = std::ranges::max(light);
  const double gain = top > 0 ? eetf(top, how) / top / how.white : 0;
  for (double& c : light) c = std::pow(gain * std::lerp(c, top, paling), 1 / 2.4);
  return light;
}

}  // namespace clvideo::test

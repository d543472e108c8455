// Transfer curves, gamuts and tone mapping for the reference, written from the standards.
#pragma once

#include <gst/video/video.h>

#include <array>

namespace clvideo::test {

using Rgb = std::array<double, 3>;

// For sRGB and the BT.709 family, on 0..1.
double sdr_to_light(GstVideoTransferFunction curve, double signal);
double light_to_sdr(GstVideoTransferFunction curve, double light);

struct ToneMapping {
  double peak = 1000;
  double white = 203;
};
// From the R'G'B' of PQ or HLG in BT.2020 to that of SDR in BT.709.
Rgb exact_tone_map(GstVideoTransferFunction curve, Rgb signal, const ToneMapping& how);

}  // namespace clvideo::test

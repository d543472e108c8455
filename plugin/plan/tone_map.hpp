// HDR to SDR, in display light: BT.2100 for the signal, BT.2390 for the highlights.
#pragma once

#include "plan/color.hpp"

namespace clvideo {

enum class HdrCurve { pq, hlg };

// `peak` and `white` are in nits: the source's brightest, and what SDR white stands for.
LightPath tone_mapping(HdrCurve curve, double peak, double white);

}  // namespace clvideo

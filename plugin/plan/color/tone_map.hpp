// Between HDR and SDR, in display light: BT.2100 for the signal, BT.2390 for the highlights.
#pragma once

#include "plan/color/color.hpp"

namespace clvideo {

enum class HdrCurve { pq, hlg };

// In nits. HLG describes a scene, and is shown as on BT.2100's reference display.
constexpr double kHlgDisplay = 1000;

// `peak` and `white` are in nits: the source's brightest, and what SDR white stands for.
ColorTransform tone_mapping(HdrCurve curve, double peak, double white,
                            const std::function<double(double)>& from_linear);
// The other way: SDR as it looks, with its white at so many nits.
ColorTransform into_hdr(HdrCurve curve, double white,
                        const std::function<double(double)>& to_linear);

}  // namespace clvideo

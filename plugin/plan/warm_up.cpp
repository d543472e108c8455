#include "plan/warm_up.hpp"

namespace clvideo {
namespace {

constexpr Size kSmall{16, 16};
constexpr Size kLarger{40, 40};
// One that every layer takes directly, and one that none does.
constexpr std::array kSigmas{1.0, 100.0};

Picture resized(Picture picture, Size size) {
  picture.size = size;
  picture.scan = Scan::progressive;
  return picture;
}

}  // namespace

std::vector<Plan> possible_plans(BlurRequest request) {
  request.input = request.output = resized(request.input, kSmall);
  if (request.blurring.selection) request.blurring.selection = Selection{{Shape{{4, 4, 8, 8}}}};
  request.blurring.settings.feather = 1;
  BlurFilters filters;
  MaskCache masks;
  std::vector<Plan> plans;
  const bool may_invert = request.blurring.settings.invert;
  for (const double sigma : kSigmas) {
    for (const bool invert : {false, true}) {
      if (invert && !may_invert) continue;
      request.blurring.settings.sigma = sigma;
      request.blurring.settings.invert = invert;
      plans.push_back(plan_blur(request, filters, masks));
    }
  }
  return plans;
}

std::vector<Plan> possible_plans(ScaleRequest request, bool may_have_borders) {
  request.input = resized(request.input, kSmall);
  request.output = resized(request.output, kLarger);
  request.scaling.framing = {Rect::of(kSmall), Rect::of(kLarger)};
  BlurFilters filters;
  std::vector<Plan> plans;
  for (const CurvePtr& curve : {request.scaling.scaler.curve, CurvePtr()}) {
    request.scaling.scaler.curve = curve;
    plans.push_back(plan_scale(request, filters));
  }
  if (request.scaling.scaler.fuses_decoding && request.scaling.scaler.scale_in_linear_light) {
    // A filter this long is not fused with the conversion.
    ScaleRequest shrinking = request;
    shrinking.input.size.height = 16 * kLarger.height;
    shrinking.scaling.framing.crop = Rect::of(shrinking.input.size);
    plans.push_back(plan_scale(shrinking, filters));
  }
  if (!may_have_borders) return plans;
  request.scaling.framing.placement.x = {4, kLarger.width - 4};
  for (const double sigma : kSigmas) {
    if (request.scaling.backdrop) request.scaling.backdrop = Backdrop{Rect::of(kLarger), sigma};
    plans.push_back(plan_scale(request, filters));
  }
  return plans;
}

}  // namespace clvideo

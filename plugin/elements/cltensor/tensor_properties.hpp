#pragma once

#include "elements/clblur/roi_types.hpp"
#include "elements/common/properties.hpp"
#include "plan/tensor/tensor_plan.hpp"

namespace clvideo {

struct TensorProperties final : Settings {
  static std::vector<GParamSpec*> specs();
  static std::unique_ptr<Settings> read(const Properties::Reader& read);

  // Throws if `mean` or `std` is malformed, or the batch is past the limit.
  void check() const;
  // Whether items wait for those of later frames.
  bool spans_frames() const { return roi.empty() && batch > 1; }

  ItemShape shape;
  int batch = 1;
  ScalerSettings scaler;
  Fit fit = Fit::inside;
  Point alignment;
  uint32_t border_color = 0;
  RoiTypes roi;
  double min_confidence = 0;
  double margin = 0;
  std::optional<Error> mistake;
};

}  // namespace clvideo

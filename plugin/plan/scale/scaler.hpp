#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "picture/framing.hpp"
#include "plan/color/color.hpp"
#include "plan/layer.hpp"
#include "plan/plan.hpp"
#include "plan/scale/scale_filter.hpp"

namespace clvideo {

// For a picture that is laid over what the output holds already.
struct Blending {
  double opacity = 1;
  bool replaces = false;  // as in Blend

  bool operator==(const Blending&) const = default;
};

// The values that black and white have in R, G and B. No result lies outside them.
struct ValueRange {
  std::array<double, 3> black{};
  std::array<double, 3> white{};

  bool operator==(const ValueRange&) const = default;
};

struct ScalerSettings {
  ScaleFilter filter;
  bool premultiply = true;
  bool dither = true;
  // Null unless the picture has to pass through linear light.
  std::shared_ptr<const ColorTransform> color_transform;
  bool scale_in_linear_light = false;
  LutPtr lut;
  Balance balance;
  std::optional<Blending> blending;
  std::optional<ValueRange> range;  // in place of the output's own
  // Set for a picture that may move on every frame, whose tables the device is then to make.
  CurvePtr curve;
  // Whether the device runs DecodeResample.
  bool fuses_decoding = false;

  Encoding encoding_of(const Picture& output) const;
  bool operator==(const ScalerSettings&) const = default;
};

// Plans one field of the input onto the output: cropped, turned, scaled and converted.
class Scaler {
 public:
  Scaler(PlanBuilder& builder, const Operand& from, const Operand& to,
         const ScalerSettings& settings, int input_field, int output_field);

  void scale(const Framing& framing);

 private:
  struct Source {
    std::vector<Layer> layers;
    Encoding encoding;
    bool premultiply = false;

    const Layer& holder_of(int component) const;
    // Of the channels of all its layers, in turn.
    std::vector<int> components() const;
    std::vector<View> views() const;
    // Without the layers that `is_needed` has no use for, given each of their components.
    Source with_only(const std::function<bool(int)>& is_needed) const;
    // A job that reads every layer.
    JoinJob job(const Job& place) const;
  };

  // For a LUT, and for linear light.
  void scale_through_rgb(Source source, const Framing& framing, bool is_linear);
  void scale_in_linear_light(const Source& source, const Framing& framing);
  void convert(const Source& source, const Framing& framing);
  static Encoding linear(const Source& source);
  Conversion decoding(const Source& gathered) const;
  // Runs `conversion` from gathered layers into new scratch, which holds `encoding`.
  Source convert_to_scratch(const Source& gathered, const Rect& area, Conversion conversion,
                            Encoding encoding);
  void add_conversion(const Source& gathered, const Layer& to, const Rect& area,
                      Conversion conversion);
  bool scale_unmixed(const Source& source, const Framing& framing, const ColorMatrix& matrix);
  void scale_mixed(const Source& source, const Framing& framing, const ColorMatrix& matrix);
  // Brings every layer onto one grid, through scratch unless it lies there already.
  Source gather(const Source& source, const Framing& framing, const Layer& grid, const Rect& area);
  Resample resample(const Layer& from, const Layer& to, const Framing& framing, const Rect& area,
                    bool premultiply);
  Layer on_grid(const Layer& from, const Layer& grid, const Framing& framing, const Rect& area,
                bool premultiply);
  const BlockTable* table_for(const AxisMap& map);
  ColorMatrix to_output(const Encoding& from) const;
  // Whether the input's alpha has any effect.
  bool takes_alpha() const;
  Layer luma_target() const;
  Rect visible(const Framing& framing) const;
  bool dithers(const Layer& target) const;

  // Returns linear light on the target's grid, if one pass can make it. It is in scaler_fusion.cpp.
  std::optional<Layer> decode_and_scale(Source source, const Rect& area, const Framing& framing);
  // It is in scaler_blending.cpp.
  void add_blend(const Source& gathered, const Layer& to, const Framing& framing,
                 Conversion conversion);

  PlanBuilder& builder_;
  const Picture& input_;
  const Picture& output_;
  const ScalerSettings& settings_;
  bool input_is_whole_;
  std::vector<Layer> sources_;
  std::vector<Layer> targets_;
  std::vector<std::pair<AxisMap, const BlockTable*>> tables_;
};

}  // namespace clvideo

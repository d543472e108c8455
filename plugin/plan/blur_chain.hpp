#pragma once

#include <array>
#include <span>

#include "plan/blur_filter.hpp"
#include "plan/layer.hpp"
#include "plan/plan.hpp"

namespace clvideo {

// Runs blur stages over areas of one layer, through scratch. However many areas there are, they
// share at most kMaxStages launches.
class BlurChain {
 public:
  BlurChain(PlanBuilder& builder, const Layer& source, bool premultiply, size_t areas_expected = 1);

  // Leaves the result in scratch, premultiplied and scaled as the source's samples are.
  Window add(std::span<const Stage> stages, const Rect& area);
  void flush();
  View scratch_view() const;
  int alpha_channel() const { return alpha_; }

  // Filters all of the layer into a layer of the output, and flushes.
  void run_whole(std::span<const Stage> stages, const Layer& target);

 private:
  void flush_into(const Resample* last, const View& target);
  Resample& add_to(std::span<const Stage> stages, const Rect& area, const Window& target);

  PlanBuilder& builder_;
  Layer source_;
  int alpha_;
  size_t areas_expected_;
  std::array<Resample, kMaxStages> stages_;
};

// From samples as kernels read them to the target's codes.
Levels levels_to_codes(const View& target);

}  // namespace clvideo

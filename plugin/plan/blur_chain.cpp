#include "plan/blur_chain.hpp"

#include <cmath>
#include <utility>

namespace clvideo {

BlurChain::BlurChain(PlanBuilder& builder, const Layer& source, bool premultiply)
    : builder_(builder),
      source_(source),
      alpha_(premultiply && source.view.channels == 4 ? source.channel_of(kAlpha) : -1) {}

View BlurChain::scratch_view() const {
  return View::packed(Surface::scratch, 0, 4,
                      source_.view.channels == 3 ? 4 : source_.view.channels);
}

Window BlurChain::add(std::span<const Stage> stages, const Rect& area) {
  const Window result = builder_.allocate(area, scratch_view().channels);
  add_to(stages, area, result);
  return result;
}

Pass& BlurChain::add_to(std::span<const Stage> stages, const Rect& area, const Window& target) {
  // Stages after the first are counted from the end, where chains of any length are alike.
  const auto pass_for = [&](size_t stage) -> Pass& {
    return passes_.at(stage == 0 ? 0 : kMaxStages - stages.size() + stage);
  };
  const View scratch = scratch_view();
  Rect wanted = area;
  Window result = target;
  for (size_t stage = stages.size(); stage-- > 0;) {
    const auto& [x, y] = stages[stage];
    const Rect needed{sources_read(*x, wanted.x), sources_read(*y, wanted.y)};
    const Window input = stage == 0 ? source_.window : builder_.allocate(needed, scratch.channels);
    Pass& pass = pass_for(stage);
    pass.source = stage == 0 ? source_.view : scratch;
    pass.target = scratch;
    pass.premultiply = stage == 0 ? alpha_ : -1;
    pass.jobs.push_back(
        {.area = wanted, .source = input, .target = result, .x_table = x, .y_table = y});
    wanted = needed;
    result = input;
  }
  return pass_for(stages.size() - 1);
}

void BlurChain::flush() {
  for (Pass& pass : passes_) builder_.add(std::exchange(pass, {}));
}

void BlurChain::run_whole(std::span<const Stage> stages, const Layer& target) {
  const size_t mark = builder_.scratch_in_use();
  Pass& last = add_to(stages, target.area(), target.window);
  last.target = target.view;
  last.unpremultiply = alpha_;
  last.gain = gain_to_codes(target.view);
  flush();
  builder_.release_to(mark);
}

std::array<float, 4> gain_to_codes(const View& target) {
  const float gain = std::ldexp(1.0F, -target.shift);
  return {gain, gain, gain, gain};
}

}  // namespace clvideo

#include "plan/blur_chain.hpp"

#include <cmath>
#include <utility>

#include "plan/error.hpp"

namespace clvideo {

BlurChain::BlurChain(PlanBuilder& builder, const Layer& source, bool premultiply,
                     size_t areas_expected)
    : builder_(builder),
      source_(source),
      alpha_(premultiply && source.view.channels == 4 ? source.channel_of(kAlpha) : -1),
      areas_expected_(areas_expected) {}

View BlurChain::scratch_view() const {
  return View::packed(Surface::scratch, 0, 4,
                      source_.view.channels == 3 ? 4 : source_.view.channels);
}

Window BlurChain::add(std::span<const Stage> stages, const Rect& area) {
  const Window result = builder_.allocate(area, scratch_view().channels);
  add_to(stages, area, result);
  return result;
}

Resample& BlurChain::add_to(std::span<const Stage> stages, const Rect& area, const Window& target) {
  invariant(!stages.empty() && stages.size() <= kMaxStages, "a blur has one to four stages");
  // Stages after the first are counted from the end, where chains of any length are alike.
  const auto launch_for = [&](size_t stage) -> Resample& {
    return stages_.at(stage == 0 ? 0 : kMaxStages - stages.size() + stage);
  };
  Rect wanted = area;
  Window result = target;
  for (size_t stage = stages.size(); stage-- > 0;) {
    const auto& [x, y] = stages[stage];
    const Rect needed{x->sources(wanted.x), y->sources(wanted.y)};
    const Window input =
        stage == 0 ? source_.window : builder_.allocate(needed, scratch_view().channels);
    std::vector<Resample::Job>& jobs = launch_for(stage).jobs;
    if (jobs.empty()) jobs.reserve(areas_expected_);
    jobs.push_back({{wanted, input, result}, x, y});
    wanted = needed;
    result = input;
  }
  return launch_for(stages.size() - 1);
}

void BlurChain::flush() {
  flush_into(nullptr, {});
}

void BlurChain::flush_into(const Resample* last, const View& target) {
  stages_.front().premultiply = alpha_;
  for (Resample& stage : stages_) {
    if (stage.jobs.empty()) continue;
    builder_.add({{&stage == stages_.data() ? source_.view : scratch_view()},
                  &stage == last ? target : scratch_view(),
                  std::exchange(stage, {})});
  }
}

void BlurChain::run_whole(std::span<const Stage> stages, const Layer& target) {
  const size_t mark = builder_.scratch_in_use();
  Resample& last = add_to(stages, target.area(), target.window);
  last.unpremultiply = alpha_;
  last.levels = levels_to_codes(target.view);
  flush_into(&last, target.view);
  builder_.release_to(mark);
}

Levels levels_to_codes(const View& target) {
  const float gain = std::ldexp(1.0F, -target.shift);
  return {.gain = {gain, gain, gain, gain}};
}

}  // namespace clvideo

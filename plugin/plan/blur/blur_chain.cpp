#include "plan/blur/blur_chain.hpp"

#include <cmath>
#include <utility>

#include "base/error.hpp"

namespace clvideo {

BlurChain::BlurChain(PlanBuilder& builder, const Layer& source, bool premultiply,
                     const Layer* target)
    : builder_(builder),
      source_(source),
      target_(target),
      alpha_(premultiply && source.view.channels == 4 ? source.channel_of(kAlpha) : kNoChannel) {}

View BlurChain::scratch_view() const {
  return View::floats(source_.view.channels == 3 ? 4 : source_.view.channels);
}

void BlurChain::reserve(size_t areas) {
  nodes_.reserve(kMaxStages * areas);
  demands_.reserve(kMaxStages * areas);
}

size_t BlurChain::add(std::span<const Stage> stages, const Rect& area) {
  invariant(!stages.empty() && stages.size() <= kMaxStages, "a blur has one to four stages");
  if (nodes_.empty()) demands_.clear();
  const auto writes_target = [&](size_t depth) {
    return target_ != nullptr && depth + 1 == stages.size();
  };
  size_t depth = 0;
  while (depth < std::min(stages.size(), last_path_.size()) &&
         *nodes_[last_path_[depth]].stage == stages[depth] &&
         nodes_[last_path_[depth]].writes_target == writes_target(depth)) {
    ++depth;
  }
  for (last_path_.resize(depth); depth < stages.size(); ++depth) {
    nodes_.emplace_back(&stages[depth], depth == 0 ? kNone : last_path_.back(), depth,
                        writes_target(depth));
    last_path_.push_back(nodes_.size() - 1);
  }
  ++most_jobs_;
  return demand(last_path_.back(), area, nullptr);
}

size_t BlurChain::demand(size_t node, const Rect& area, Window* reader) {
  const size_t earlier = std::exchange(nodes_[node].last_demand, demands_.size());
  demands_.emplace_back(area, earlier, reader);
  return demands_.size() - 1;
}

void BlurChain::serve(const Node& node) {
  const auto cost = [&](const Rect& area) {
    return area.area() + node.stage->sources(area).area();
  };
  Rect all = demands_[node.last_demand].area;
  bool together = false;
  if (!node.writes_target && demands_[node.last_demand].earlier != kNone) {
    int64_t apart = 0;
    for (size_t i = node.last_demand; i != kNone; i = demands_[i].earlier) {
      all = all.joined(demands_[i].area);
      apart += cost(demands_[i].area);
    }
    together = cost(all) <= apart;
  }
  Window window{};
  for (size_t i = node.last_demand; i != kNone; i = demands_[i].earlier) {
    if (!together || i == node.last_demand) {
      const Rect area = together ? all : demands_[i].area;
      window = node.writes_target ? target_->window : builder_.allocate(area, scratch_view().step);
      add_job(node, area, window);
    }
    demands_[i].window = window;
    if (demands_[i].reader != nullptr) *demands_[i].reader = window;
  }
}

void BlurChain::add_job(const Node& node, const Rect& area, const Window& target) {
  const auto add = [&](auto& jobs, const Rect& outputs, const auto&... filter) {
    jobs.reserve(most_jobs_);
    invariant(jobs.size() < most_jobs_, "a stage has no more jobs than the chain has areas");
    auto& added = jobs.emplace_back(Job{outputs, source_.window, target}, filter...);
    if (node.parent != kNone) demand(node.parent, added.read, &added.source);
  };
  const size_t pass = 2 * node.depth + (node.writes_target ? 1 : 0);
  if (node.stage->box) {
    add(slides_.at(pass).jobs, area.transposed(), *node.stage->box);
  } else {
    add(resamplings_.at(pass).jobs, area, node.stage->x, node.stage->y);
  }
}

void BlurChain::flush() {
  // Children come after their parents.
  for (size_t node = nodes_.size(); node-- > 0;) serve(nodes_[node]);
  for (size_t pass = 0; pass < slides_.size(); ++pass) {
    const size_t depth = pass / 2;
    const bool is_last = pass % 2 == 1;
    const auto add_pass = [&](auto& operation, bool transposed) {
      if (operation.jobs.empty()) return;
      static_cast<Summing&>(operation) = {
          .alpha = alpha_,
          .premultiply = alpha_ >= 0 && depth == 0,
          .unpremultiply = alpha_ >= 0 && is_last,
          .transposed = transposed,
          .levels = is_last ? levels_to_codes(target_->view) : Levels{}};
      builder_.add({{depth == 0 ? source_.view : scratch_view()},
                    is_last ? target_->view : scratch_view(),
                    std::exchange(operation, {})});
    };
    add_pass(resamplings_.at(pass), false);
    add_pass(slides_.at(pass), true);
  }
  nodes_.clear();
  last_path_.clear();
  most_jobs_ = 0;
}

void BlurChain::run(std::span<const Stage> stages, std::span<const Rect> areas) {
  for (const Rect& area : areas) {
    if (!area.empty()) add(stages, area);
  }
  flush();
}

Levels levels_to_codes(const View& target) {
  const float gain = std::ldexp(1.0F, -target.shift);
  return {.gain = {gain, gain, gain, gain}};
}

}  // namespace clvideo

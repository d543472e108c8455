#pragma once

#include <array>
#include <span>
#include <vector>

#include "plan/blur/blur_filter.hpp"
#include "plan/layer.hpp"
#include "plan/plan.hpp"

namespace clvideo {

// Runs blur stages over areas of one layer, through scratch. However many areas there are, each
// depth of stage is one pass, and areas that begin with the same stages share them where that is
// less work.
class BlurChain {
 public:
  // Results go into `target`, a layer of the output, or without one into scratch.
  BlurChain(PlanBuilder& builder, const Layer& source, bool premultiply,
            const Layer* target = nullptr);

  void reserve(size_t areas);
  // Areas with like stages are to come in a row, and the stages are to last until flush(). Returns
  // what result() takes.
  size_t add(std::span<const Stage> stages, const Rect& area);
  void flush();
  // After flush(), and until the next add(). It is premultiplied, and scaled as the source is.
  const Window& result(size_t added) const { return demands_[added].window; }
  View scratch_view() const;
  int alpha_channel() const { return alpha_; }

  // Adds those that are not empty, and flushes.
  void run(std::span<const Stage> stages, std::span<const Rect> areas);

 private:
  static constexpr size_t kNone = SIZE_MAX;

  // A stage after those of its parent.
  struct Node {
    Node(const Stage* own, size_t after, size_t at_depth, bool is_last)
        : stage(own), parent(after), depth(at_depth), writes_target(is_last) {}

    const Stage* stage;
    size_t parent;
    size_t depth;
    bool writes_target;
    size_t last_demand = kNone;
  };
  // Part of a node's result that somebody reads.
  struct Demand {
    Demand(const Rect& part, size_t after, Window* by) : area(part), earlier(after), reader(by) {}

    Rect area;
    size_t earlier;  // of the same node
    Window* reader;
    Window window{};
  };

  size_t demand(size_t node, const Rect& area, Window* reader);
  void serve(const Node& node);
  void add_job(const Node& node, const Rect& area, const Window& target);

  PlanBuilder& builder_;
  Layer source_;
  const Layer* target_;
  int alpha_;
  std::vector<Node> nodes_;
  std::vector<size_t> last_path_;
  std::vector<Demand> demands_;
  // For each depth, those that write scratch and those that write the target. Their jobs stay where
  // they are, because a demand points to its reader's window.
  std::array<Resample, 2 * kMaxStages> resamplings_;
  std::array<Slide, 2 * kMaxStages> slides_;
  size_t most_jobs_ = 0;
};

// From samples as kernels read them to the target's codes.
Levels levels_to_codes(const View& target);

}  // namespace clvideo

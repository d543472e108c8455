#include "plan/axes_apart.hpp"

namespace clvideo {
namespace {

// Output j is source sample j, for those in the range.
BlocksPtr identity_on(Range range) {
  Weights weights(range, Edge::repeat);
  for (int output = 0; output < range.end; ++output)
    weights.append_copy(std::max(output, range.begin));
  return std::make_shared<StoredBlocks>(weights);
}

bool needs_axes_apart(const Resample::Job& job, int widest) {
  constexpr int64_t negligible = 1 << 16;
  const Rect read = job.read;
  const int64_t between = int64_t{read.x.size()} * job.area.y.size();
  return job.x->span() > widest || between > 4 * (read.area() + job.area.area()) + negligible;
}

bool needs_axes_apart(const Pass& pass, int widest) {
  const auto* resampling = std::get_if<Resample>(&pass.operation);
  return resampling != nullptr && std::ranges::any_of(resampling->jobs, [&](const auto& job) {
           return needs_axes_apart(job, widest);
         });
}

// The first pass transposes, and filters the columns too unless that makes them longer.
void add_apart(PlanBuilder& builder, const Pass& pass, const Resample::Job& job, int widest) {
  const Summing& summing = std::get<Resample>(pass.operation);
  const Rect read = job.read;
  const bool filters_first = job.area.y.size() <= read.y.size() || job.y->span() > widest;
  const Rect made{read.x, filters_first ? job.area.y : read.y};
  const BlockTable* unchanged = builder.keep(identity_on(made.y));
  const auto [view, window] = builder.allocate_for(made.transposed(), pass.sources[0]);

  Resample first{{.alpha = summing.alpha, .premultiply = summing.premultiply, .transposed = true}};
  first.jobs = {{{made, job.source, window},
                 builder.keep(identity_on(read.x)),
                 filters_first ? job.y : unchanged}};
  builder.add({pass.sources, view, std::move(first)});

  Resample second{summing};
  second.premultiply = false;
  second.transposed = !summing.transposed;
  second.jobs = {
      {{job.area.transposed(), window, job.target}, filters_first ? unchanged : job.y, job.x}};
  builder.add({{view}, pass.target, std::move(second)});
}

}  // namespace

std::optional<Plan> with_axes_apart(const Plan& plan, int widest) {
  if (std::ranges::none_of(plan.passes, [&](auto& pass) { return needs_axes_apart(pass, widest); }))
    return std::nullopt;
  PlanBuilder builder(plan);
  for (Pass pass : plan.passes) {
    if (auto* resampling = std::get_if<Resample>(&pass.operation)) {
      std::erase_if(resampling->jobs, [&](const Resample::Job& job) {
        if (!needs_axes_apart(job, widest)) return false;
        add_apart(builder, pass, job, widest);
        builder.release_to(plan.scratch_samples);
        return true;
      });
    }
    builder.add(std::move(pass));
  }
  return builder.finish();
}

}  // namespace clvideo

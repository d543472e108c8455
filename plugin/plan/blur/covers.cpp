#include "plan/blur/covers.hpp"

namespace clvideo {

Cover::Job cover_job(const Region& region, const Job& place) {
  return {place, region.shape, region.ellipse, 0, region.mask};
}

void add_cover(CoverJobs& jobs, const Region& region, const Layer& target, Window source,
               int source_rows) {
  const auto add = [&](const Rect& area) {
    if (!area.empty()) jobs.push_back(cover_job(region, {area, source, target.window}));
  };
  add(target.covering(region.bounds));
  source.y -= std::max(0, target.y.count + 1 - source_rows) * source.row_step;
  add(target.covering_spare(region.bounds));
}

void describe_samples(Cover& cover, const Layer& target) {
  const double first_row_middle = target.y.first_edge() + target.y.sub / 2.0;
  cover.cell = {0, first_row_middle - target.y.pitch() / 2.0, 1.0 * target.x.pitch(),
                1.0 * target.y.pitch()};
  cover.pixels = {target.x.sub, target.y.sub};
  cover.first_row = std::max(target.y.field, 0);
}

void add_covers(PlanBuilder& builder, const std::vector<View>& sources, Cover cover,
                const Layer& target, std::span<const Cover::Job> jobs) {
  describe_samples(cover, target);
  while (!jobs.empty()) {
    const auto batch = jobs.first(std::min(jobs.size(), Cover::kMaxJobs));
    jobs = jobs.subspan(batch.size());
    Cover batched = cover;
    batched.jobs.assign(batch.begin(), batch.end());
    for (size_t own = 0; own < batch.size(); ++own) {
      for (size_t other = 0; other <= own; ++other) {
        if (!batch[own].area.meets(batch[other].area)) continue;
        batched.jobs[own].overlaps |= uint64_t{1} << other;
        batched.jobs[other].overlaps |= uint64_t{1} << own;
      }
    }
    builder.add({sources, target.view, std::move(batched)});
  }
}

}  // namespace clvideo

#include "plan/blur_plan.hpp"

#include <utility>

#include "plan/blur_chain.hpp"
#include "plan/color.hpp"

namespace clvideo {
namespace {

// Regions are filtered in rounds, so that scratch stays bounded however many there are.
constexpr size_t kScratchPerRound = size_t{8} << 20;

class BlurPlanner {
 public:
  BlurPlanner(const BlurRequest& request, BlurFilters& filters, PlanBuilder& builder, int field)
      : picture_(request.picture),
        settings_(request.settings),
        filters_(filters),
        builder_(builder),
        inputs_(layers_of(picture_, Surface::input, field)),
        outputs_(layers_of(picture_, Surface::output, field)),
        premultiply_(settings_.premultiply && picture_.format.can_premultiply()) {}

  void cover_frame(double sigma) {
    if (settings_.method != BlurMethod::fill && has_planar_alpha()) {
      const Box frame{0, 0, 1.0 * picture_.size.width, 1.0 * picture_.size.height};
      cover(std::array{Region{.shape = frame, .bounds = Rect::of(picture_.size), .sigma = sigma}});
      return;
    }
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const Layer& target = outputs_[i];
      if (target.area().empty()) continue;
      if (settings_.method == BlurMethod::fill) {
        builder_.add({.operation = Operation::fill,
                      .target = target.view,
                      .bias = codes_for(settings_.color, picture_, target),
                      .jobs = {{.area = target.area(), .target = target.window}}});
      } else {
        BlurChain(builder_, inputs_[i], premultiply_)
            .run_whole(filters_.stages(settings_.method, sigma, target), target);
      }
    }
  }

  void cover(std::span<const Region> regions) {
    if (settings_.method == BlurMethod::fill) {
      for (const Layer& target : outputs_) {
        lay_down({.gain = {}, .bias = codes_for(settings_.color, picture_, target)}, target,
                 jobs_for(regions, target));
      }
    } else if (has_planar_alpha()) {
      filter_and_lay_down(regions, interleave_planes(), outputs_);
    } else {
      for (size_t i = 0; i < outputs_.size(); ++i) {
        filter_and_lay_down(regions, inputs_[i], std::span(outputs_).subspan(i, 1));
      }
    }
  }

  void uncover(std::span<const Region> regions) {
    for (size_t i = 0; i < outputs_.size(); ++i) {
      std::vector<Job> jobs = jobs_for(regions, outputs_[i]);
      for (Job& job : jobs) job.source = inputs_[i].window;
      lay_down({.source = inputs_[i].view, .gain = gain_to_codes(outputs_[i].view)}, outputs_[i],
               jobs);
    }
  }

 private:
  bool has_planar_alpha() const { return premultiply_ && inputs_.size() > 1; }

  // Weighting by alpha needs all four components in one layer.
  Layer interleave_planes() {
    Layer all = outputs_.front();
    all.view = View::packed(Surface::scratch, 0, 4, 4);
    all.view.depth = outputs_.front().view.depth;
    all.window = builder_.allocate(all.area(), 4);
    all.components = {0, 1, 2, kAlpha};
    for (const Layer& plane : inputs_) {
      const auto components = std::span(plane.components).first(plane.view.channels);
      builder_.add({.operation = Operation::mix,
                    .source = plane.view,
                    .target = all.only(components).view,
                    .matrix = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1},
                    .jobs = {{.area = all.area(), .source = plane.window, .target = all.window}}});
    }
    return all;
  }

  static Job job_for(const Region& region, const Layer& layer) {
    return {
        .area = layer.covering(region.bounds), .shape = region.shape, .ellipse = region.ellipse};
  }

  static std::vector<Job> jobs_for(std::span<const Region> regions, const Layer& layer) {
    std::vector<Job> jobs;
    for (const Region& region : regions) {
      if (Job job = job_for(region, layer); !job.area.empty()) jobs.push_back(std::move(job));
    }
    return jobs;
  }

  void filter_and_lay_down(std::span<const Region> regions, const Layer& source,
                           std::span<const Layer> targets) {
    BlurChain chain(builder_, source, premultiply_);
    const size_t mark = builder_.scratch_in_use();
    std::vector<Job> round;
    const auto finish_round = [&] {
      chain.flush();
      for (const Layer& target : targets) {
        Pass pass{.source = chain.scratch_view(),
                  .unpremultiply = chain.alpha_channel(),
                  .gain = gain_to_codes(target.view)};
        if (targets.size() > 1) {
          for (int channel = 0; channel < kAlpha; ++channel) {
            pass.source.offsets.at(channel) = source.channel_of(target.components.at(channel));
          }
          if (target.components[0] == kAlpha) pass.unpremultiply = -1;
        }
        lay_down(std::move(pass), target, round);
      }
      round.clear();
      builder_.release_to(mark);
    };
    for (const Region& region : regions) {
      Job job = job_for(region, targets.front());
      if (job.area.empty()) continue;
      job.source = chain.add(filters_.stages(settings_.method, region.sigma, source), job.area);
      round.push_back(std::move(job));
      if (builder_.scratch_in_use() - mark > kScratchPerRound) finish_round();
    }
    finish_round();
  }

  void lay_down(Pass pass, const Layer& target, std::span<const Job> jobs) {
    pass.operation = Operation::composite;
    pass.target = target.view;
    const double first_row_middle = target.y.first_edge() + target.y.sub / 2.0;
    pass.cell = {0, first_row_middle - target.y.pitch() / 2.0, 1.0 * target.x.pitch(),
                 1.0 * target.y.pitch()};
    pass.feather = settings_.feather;
    while (!jobs.empty()) {
      const auto batch = jobs.first(std::min(jobs.size(), kMaxCompositeJobs));
      jobs = jobs.subspan(batch.size());
      pass.jobs.assign(batch.begin(), batch.end());
      for (Job& job : pass.jobs) {
        job.target = target.window;
        for (size_t other = 0; other < batch.size(); ++other) {
          if (!job.area.within(batch[other].area).empty()) job.overlaps |= uint64_t{1} << other;
        }
      }
      builder_.add(pass);
    }
  }

  const Picture& picture_;
  const BlurSettings& settings_;
  BlurFilters& filters_;
  PlanBuilder& builder_;
  std::vector<Layer> inputs_;
  std::vector<Layer> outputs_;
  bool premultiply_;
};

}  // namespace

Plan plan_blur(const BlurRequest& request, BlurFilters& filters) {
  const BlurSettings& settings = request.settings;
  double frame_sigma = settings.sigma;
  bool whole_frame = true;
  std::vector<Region> regions;
  if (request.boxes && request.boxes->size() > kMaxRegions) {
    for (const Box& box : *request.boxes)
      frame_sigma = std::max(frame_sigma, settings.sigma_for(box));
  } else if (request.boxes) {
    regions = regions_for(*request.boxes, settings, request.picture);
    whole_frame = settings.invert;
  }
  if (whole_frame ? settings.changes_nothing_at(frame_sigma) : regions.empty()) return {};

  PlanBuilder builder;
  if (!whole_frame) builder.add_copy_of_planes(request.picture);
  for (const int field : fields_of(request.picture)) {
    BlurPlanner planner(request, filters, builder, field);
    if (whole_frame) {
      planner.cover_frame(frame_sigma);
      planner.uncover(regions);
    } else {
      planner.cover(regions);
    }
    builder.release_to(0);
  }
  return builder.finish(request.picture);
}

}  // namespace clvideo

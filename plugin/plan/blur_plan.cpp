#include "plan/blur_plan.hpp"

#include <utility>

#include "plan/blur_chain.hpp"
#include "plan/color.hpp"
#include "plan/copy_plan.hpp"

namespace clvideo {
namespace {

// Regions are filtered in rounds, so that scratch stays bounded however many there are.
constexpr size_t kScratchPerRound = size_t{8} << 20;

using CoverJobs = std::vector<Composite::Job>;

// Lays `source` over a region. If the source has no row for the target's spare one, its last
// serves.
void add_cover(CoverJobs& jobs, const Region& region, const Layer& target, Window source,
               int source_rows) {
  const auto add = [&](const Rect& area) {
    if (!area.empty())
      jobs.push_back({{area, source, target.window}, region.shape, region.ellipse});
  };
  add(target.covering(region.bounds));
  source.y -= std::max(0, target.y.count + 1 - source_rows) * source.row_step;
  add(target.covering_spare(region.bounds));
}

// What add_cover() reads of a filtered layer.
Rect area_under(const Region& region, const Layer& source, const Layer& target) {
  const Rect area = target.covering(region.bounds);
  if (target.covering_spare(region.bounds).empty()) return area;
  return {area.x, {std::min(area.y.begin, source.y.count - 1), source.y.count}};
}

class BlurPlanner {
 public:
  BlurPlanner(const Picture& picture, const BlurSettings& settings, BlurFilters& filters,
              PlanBuilder& builder, int field)
      : picture_(picture),
        settings_(settings),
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
        const Job all{.area = target.area(), .target = target.window};
        builder_.add({{}, target.view, Fill{codes_for(settings_.color, picture_, target), {all}}});
      } else {
        BlurChain(builder_, inputs_[i], premultiply_)
            .run_whole(filters_.stages(settings_.method, sigma, target), target);
      }
    }
  }

  void cover(std::span<const Region> regions) {
    if (settings_.method == BlurMethod::fill) {
      for (const Layer& target : outputs_) {
        CoverJobs jobs;
        for (const Region& region : regions) add_cover(jobs, region, target, {}, 0);
        const Levels color{.gain = {}, .bias = codes_for(settings_.color, picture_, target)};
        lay_down({}, {.levels = color}, target, jobs);
      }
    } else if (has_planar_alpha()) {
      const size_t mark = builder_.scratch_in_use();
      filter_and_lay_down(regions, interleave_planes(), outputs_);
      builder_.release_to(mark);
    } else {
      for (size_t i = 0; i < outputs_.size(); ++i) {
        filter_and_lay_down(regions, inputs_[i], std::span(outputs_).subspan(i, 1));
      }
    }
  }

  void uncover(std::span<const Region> regions) {
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const Layer& source = inputs_[i];
      const int rows = source.y.count + (source.has_spare_row ? 1 : 0);
      CoverJobs jobs;
      for (const Region& region : regions)
        add_cover(jobs, region, outputs_[i], source.window, rows);
      lay_down({source.view}, {.levels = levels_to_codes(outputs_[i].view)}, outputs_[i], jobs);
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
      builder_.add({{plane.view},
                    all.only(components).view,
                    Mix{.matrix = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1},
                        .jobs = {{all.area(), plane.window, all.window}}}});
    }
    return all;
  }

  void filter_and_lay_down(std::span<const Region> regions, const Layer& source,
                           std::span<const Layer> targets) {
    BlurChain chain(builder_, source, premultiply_, std::min(regions.size(), Composite::kMaxJobs));
    const size_t mark = builder_.scratch_in_use();
    CoverJobs round;
    round.reserve(regions.size());
    const auto finish_round = [&] {
      chain.flush();
      for (const Layer& target : targets) {
        View filtered = chain.scratch_view();
        Composite composite{chain.alpha_channel(), levels_to_codes(target.view)};
        if (targets.size() > 1) {
          for (int channel = 0; channel < kAlpha; ++channel) {
            filtered.offsets.at(channel) = source.channel_of(target.components.at(channel));
          }
          if (target.components[0] == kAlpha) composite.unpremultiply = kNoChannel;
        }
        lay_down({filtered}, std::move(composite), target, round);
      }
      round.clear();
      builder_.release_to(mark);
    };
    for (const Region& region : regions) {
      const Rect area = area_under(region, source, targets.front());
      if (area.empty()) continue;
      const Window filtered =
          chain.add(filters_.stages(settings_.method, region.sigma, source), area);
      add_cover(round, region, targets.front(), filtered, source.y.count);
      if (builder_.scratch_in_use() - mark > kScratchPerRound) finish_round();
    }
    finish_round();
  }

  void lay_down(const std::vector<View>& sources, Composite composite, const Layer& target,
                std::span<const Composite::Job> jobs) {
    const double first_row_middle = target.y.first_edge() + target.y.sub / 2.0;
    composite.cell = {0, first_row_middle - target.y.pitch() / 2.0, 1.0 * target.x.pitch(),
                      1.0 * target.y.pitch()};
    composite.feather = settings_.feather;
    while (!jobs.empty()) {
      const auto batch = jobs.first(std::min(jobs.size(), Composite::kMaxJobs));
      jobs = jobs.subspan(batch.size());
      Composite batched = composite;
      batched.jobs.assign(batch.begin(), batch.end());
      for (size_t own = 0; own < batch.size(); ++own) {
        for (size_t other = 0; other <= own; ++other) {
          if (batch[own].area.within(batch[other].area).empty()) continue;
          batched.jobs[own].overlaps |= uint64_t{1} << other;
          batched.jobs[other].overlaps |= uint64_t{1} << own;
        }
      }
      builder_.add({sources, target.view, std::move(batched)});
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
  if (request.selection && request.selection->overflow) {
    frame_sigma = settings.sigma_for(*request.selection->overflow);
  } else if (request.selection) {
    regions = regions_for(request.selection->boxes, settings, request.output);
    whole_frame = settings.invert;
  }
  if (whole_frame ? settings.changes_nothing_at(frame_sigma) : regions.empty()) return {};

  // A spare row that the input lacks is made last, so that it repeats nothing which is covered.
  const Picture& picture = request.input.has_spare_chroma_row ? request.output : request.input;
  PlanBuilder builder;
  std::vector<BlurPlanner> fields;
  for (const int field : fields_of(request.output))
    fields.emplace_back(picture, settings, filters, builder, field);
  if (whole_frame) {
    for (BlurPlanner& field : fields) field.cover_frame(frame_sigma);
    add_spare_rows(builder, picture);
    for (BlurPlanner& field : fields) field.uncover(regions);
  } else {
    add_copy(builder, picture);
    for (BlurPlanner& field : fields) field.cover(regions);
  }
  if (!picture.has_spare_chroma_row) add_spare_rows(builder, request.output);
  return builder.finish();
}

}  // namespace clvideo

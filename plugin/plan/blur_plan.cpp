#include "plan/blur_plan.hpp"

#include <utility>

#include "plan/alpha_layers.hpp"
#include "plan/blur_chain.hpp"
#include "plan/color.hpp"
#include "plan/copy_plan.hpp"
#include "plan/regions/visibility.hpp"

namespace clvideo {
namespace {

// Regions are filtered in rounds, and large ones in bands, so that scratch stays bounded.
constexpr int64_t kScratchPerRound = 8 << 20;
constexpr int kBandStep = 8;  // rows that hold whole samples of every format and field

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

// On a small frame, all the taps of a wider Gaussian take less time than two more launches.
double widest_direct_sigma(const BlurRequest& request) {
  constexpr double samples_times_sigma = 8 << 20;
  if (!request.saves_launches) return kWidestDirectSigma;
  const PlaneShape first = plane_shapes(request.output).front();
  return std::clamp(samples_times_sigma / first.row_samples / first.rows, kWidestDirectSigma,
                    2 * kWidestDirectSigma);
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
        premultiply_(settings_.premultiply && picture_.format.has_alpha) {}

  void cover_frame(double sigma, double widest_direct) {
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
        BlurChain(builder_, inputs_[i], premultiply_, &target)
            .run(filters_.stages(settings_.method, sigma, target, widest_direct),
                 std::array{target.area()});
      }
    }
  }

  // As a resampling, a copy shares the launch of the regions' first stage. False if it could not.
  bool copy_by_resampling() {
    const std::vector<PlaneShape> shapes = plane_shapes(picture_);
    const auto is_one_layer = [](const PlaneShape& shape, const Layer& layer) {
      return layer.view.channels == shape.texel && layer.view.step == shape.texel;
    };
    if (settings_.method == BlurMethod::fill || has_planar_alpha() ||
        !std::ranges::equal(shapes, inputs_, is_one_layer)) {
      return false;
    }
    for (size_t plane = 0; plane < shapes.size(); ++plane) {
      const Size size{shapes[plane].row_samples / shapes[plane].texel, shapes[plane].rows};
      const Stage unchanged = filters_.unchanged(size);
      const Summing as_the_regions{.alpha = premultiply_ ? inputs_[plane].channel_of(kAlpha)
                                                         : kNoChannel};
      builder_.add({{every_bit_of(Surface::input, plane, shapes[plane])},
                    every_bit_of(Surface::output, plane, shapes[plane]),
                    Resample{as_the_regions, {{{Rect::of(size)}, unchanged.x, unchanged.y}}}});
    }
    return true;
  }

  // Regions that need no blending, and do not overlap, are filtered straight into the output.
  bool may_cover_directly() const {
    return settings_.method != BlurMethod::fill && !has_planar_alpha() &&
           !picture_.has_spare_chroma_row && settings_.feather == 0 &&
           settings_.shape == RegionShape::rectangle;
  }

  void cover_directly(std::span<const Region> disjoint) {
    for (size_t i = 0; i < outputs_.size(); ++i) {
      BlurChain chain(builder_, inputs_[i], premultiply_, &outputs_[i]);
      filter_in_rounds(chain, disjoint, inputs_[i], outputs_[i], [](auto&&) {});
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
      for (const Layer& source : with_alpha(builder_, inputs_)) {
        std::vector<Layer> targets;
        std::ranges::copy_if(outputs_, std::back_inserter(targets), [&](const Layer& target) {
          return target.x == source.x && target.y.sub == source.y.sub;
        });
        filter_and_lay_down(regions, source, targets);
      }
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

  // Each region, and what the chain calls its result.
  using Round = std::vector<std::pair<Region, size_t>>;

  template <typename UseRound>
  void filter_in_rounds(BlurChain& chain, std::span<const Region> regions, const Layer& source,
                        const Layer& target, const UseRound& use) {
    const size_t mark = builder_.scratch_in_use();
    const int channels = chain.scratch_view().channels;
    Round round;
    round.reserve(regions.size());
    chain.reserve(regions.size());
    int64_t samples = 0;
    const auto finish_round = [&] {
      builder_.release_to(mark);
      chain.flush();
      use(round);
      round.clear();
      samples = 0;
    };
    for (const Region& region : regions) {
      const std::vector<Stage>& stages = filters_.stages(settings_.method, region.sigma, source);
      const int64_t row_samples = int64_t{channels} * region.bounds.x.size();
      const int band_rows = round_up(static_cast<int>(kScratchPerRound / row_samples), kBandStep);
      Region band = region;
      for (int top = region.bounds.y.begin; top < region.bounds.y.end; top = band.bounds.y.end) {
        band.bounds.y = {top, std::min(region.bounds.y.end, top - top % kBandStep + band_rows)};
        const Rect area = area_under(band, source, target);
        if (area.empty()) continue;
        const int64_t needed =
            (stages.back().box ? stages.back().sources(area) : area).area() * channels;
        if (!round.empty() && samples + needed > kScratchPerRound) finish_round();
        round.emplace_back(band, chain.add(stages, area));
        samples += needed;
      }
    }
    finish_round();
    builder_.retain_all();
  }

  void filter_and_lay_down(std::span<const Region> regions, const Layer& source,
                           std::span<const Layer> targets) {
    BlurChain chain(builder_, source, premultiply_);
    filter_in_rounds(chain, regions, source, targets.front(), [&](const Round& round) {
      CoverJobs jobs;
      jobs.reserve(round.size());
      for (const auto& [region, added] : round)
        add_cover(jobs, region, targets.front(), chain.result(added), source.y.count);
      for (const Layer& target : targets) {
        View filtered = chain.scratch_view();
        Composite composite{chain.alpha_channel(), levels_to_codes(target.view)};
        if (has_planar_alpha()) {
          for (int channel = 0; channel < kAlpha; ++channel) {
            filtered.offsets.at(channel) = source.channel_of(target.components.at(channel));
          }
          if (target.components[0] == kAlpha) composite.unpremultiply = kNoChannel;
        }
        lay_down({filtered}, std::move(composite), target, jobs);
      }
    });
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
  PlanBuilder builder(filters.begin_plan());
  std::vector<BlurPlanner> fields;
  for (const int field : fields_of(request.output))
    fields.emplace_back(picture, settings, filters, builder, field);
  if (whole_frame) {
    for (BlurPlanner& field : fields) field.cover_frame(frame_sigma, widest_direct_sigma(request));
    add_spare_rows(builder, picture);
    for (BlurPlanner& field : fields) field.uncover(regions);
  } else {
    if (!request.saves_launches || !fields.front().copy_by_resampling()) add_copy(builder, picture);
    const auto disjoint =
        fields.front().may_cover_directly() ? disjoint_parts(regions) : std::nullopt;
    for (BlurPlanner& field : fields) {
      if (disjoint) {
        field.cover_directly(*disjoint);
      } else {
        field.cover(regions);
      }
    }
  }
  if (!picture.has_spare_chroma_row) add_spare_rows(builder, request.output);
  return builder.finish();
}

}  // namespace clvideo

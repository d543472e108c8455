#include "plan/blur/blur_plan.hpp"

#include <utility>

#include "plan/blur/background_plan.hpp"
#include "plan/blur/blur_chain.hpp"
#include "plan/blur/covers.hpp"
#include "plan/blur/visibility.hpp"
#include "plan/color/alpha_layers.hpp"
#include "plan/color/color.hpp"
#include "plan/copy_plan.hpp"

namespace clvideo {
namespace {

// What add_cover() reads of a filtered layer.
Rect area_under(const Rect& bounds, const Layer& source, const Layer& target) {
  const Rect area = target.covering(bounds);
  if (target.covering_spare(bounds).empty()) return area;
  return {area.x, {std::min(area.y.begin, source.y.count - 1), source.y.count}};
}

// On a small frame, all the taps of a wider Gaussian take less time than two more launches.
double widest_direct_sigma(const Blurring& blurring, const Picture& picture) {
  constexpr double samples_times_sigma = 8 << 20;
  if (!blurring.saves_launches) return kWidestDirectSigma;
  const PlaneShape first = plane_shapes(picture).front();
  return std::clamp(samples_times_sigma / first.row_samples / first.rows, kWidestDirectSigma,
                    2 * kWidestDirectSigma);
}

class BlurPlanner {
 public:
  BlurPlanner(const Operand& from, const Operand& to, const BlurSettings& settings,
              BlurFilters& filters, PlanBuilder& builder, int field)
      : from_(from),
        to_(to),
        picture_(from.picture),
        settings_(settings),
        filters_(filters),
        builder_(builder),
        inputs_(layers_of(from, field)),
        outputs_(layers_of(to, field)),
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
        builder_.add(
            {{},
             target.view,
             Fill{codes_for(settings_.color, Encoding::of_codes(picture_), target), {all}}});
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
    const std::vector<WholePlane> sources = whole_planes(from_);
    const std::vector<WholePlane> targets = whole_planes(to_);
    for (size_t plane = 0; plane < shapes.size(); ++plane) {
      const Job all{Rect::of(sources[plane].size), sources[plane].window, targets[plane].window};
      const Stage unchanged = filters_.unchanged(sources[plane].size);
      const Summing as_the_regions{.alpha = premultiply_ ? inputs_[plane].channel_of(kAlpha)
                                                         : kNoChannel};
      builder_.add({{sources[plane].view},
                    targets[plane].view,
                    Resample{as_the_regions, {{all, unchanged.x, unchanged.y}}}});
    }
    return true;
  }

  // Regions that need no blending, and do not overlap, are filtered straight into the output.
  bool may_cover_directly(std::span<const Region> regions) const {
    return settings_.method != BlurMethod::fill && !has_planar_alpha() &&
           !picture_.has_spare_chroma_row && settings_.feather == 0 &&
           std::ranges::all_of(regions, &Region::is_rectangle);
  }

  void cover_directly(std::span<const Region> disjoint) {
    for (size_t i = 0; i < outputs_.size(); ++i) {
      BlurChain chain(builder_, inputs_[i], premultiply_, &outputs_[i]);
      filter_in_rounds(chain, disjoint, inputs_[i], outputs_[i], [](const Round&) {});
    }
  }

  void cover(std::span<const Region> regions) {
    if (settings_.method == BlurMethod::fill) {
      for (const Layer& target : outputs_) {
        CoverJobs jobs;
        for (const Region& region : regions) add_cover(jobs, region, target, {}, 0);
        const Levels color{
            .gain = {}, .bias = codes_for(settings_.color, Encoding::of_codes(picture_), target)};
        lay_down({}, {.levels = color}, target, jobs);
      }
    } else {
      for (const LayerGroup& group : groups()) filter_and_lay_down(regions, group);
    }
  }

  // As cover_frame() and then uncover(), but the regions add nothing to the blur round them.
  void cover_around(std::span<const Region> kept, double sigma, double widest_direct) {
    std::vector<BackgroundLayer> layers;
    for (LayerGroup& group : groups()) {
      const std::vector<Stage>& stages =
          filters_.stages(settings_.method, sigma, group.source, widest_direct);
      layers.push_back({std::move(group), stages});
    }
    blur_background(builder_, {kept, settings_.feather, sigma, premultiply_, picture_.size},
                    inputs_, layers, [&] { cover_frame(sigma, widest_direct); });
  }

  void uncover(std::span<const Region> regions, bool only_spare_row) {
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const Layer& source = inputs_[i];
      const int rows = source.y.count + (source.has_spare_row ? 1 : 0);
      CoverJobs jobs;
      for (const Region& region : regions)
        add_cover(jobs, region, outputs_[i], source.window, rows);
      if (only_spare_row)
        std::erase_if(jobs, [&](const Job& job) { return job.area.y.begin < outputs_[i].y.count; });
      lay_down({source.view}, {.levels = levels_to_codes(outputs_[i].view)}, outputs_[i], jobs);
    }
  }

 private:
  bool has_planar_alpha() const { return premultiply_ && inputs_.size() > 1; }

  std::vector<LayerGroup> groups() {
    return layer_groups(builder_, inputs_, outputs_, has_planar_alpha());
  }

  // Some rows of a region, and what the chain calls their result.
  struct Band {
    const Region* region;
    Range rows;
    size_t added;
  };
  using Round = std::vector<Band>;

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
    std::span<const Stage> stages;
    double stages_sigma = 0;
    for (const Region& region : regions) {
      if (std::exchange(stages_sigma, region.sigma) != region.sigma || stages.empty())
        stages = filters_.stages(settings_.method, region.sigma, source);
      const int64_t row_samples = int64_t{channels} * region.bounds.x.size();
      const int band_rows = round_up(static_cast<int>(kScratchPerRound / row_samples), kBandStep);
      Rect band = region.bounds;
      for (int top = region.bounds.y.begin; top < region.bounds.y.end; top = band.y.end) {
        band.y = {top, std::min(region.bounds.y.end, top - top % kBandStep + band_rows)};
        const Rect area = area_under(band, source, target);
        if (area.empty()) continue;
        const int64_t needed =
            (stages.back().box ? stages.back().sources(area) : area).area() * channels;
        if (!round.empty() && samples + needed > kScratchPerRound) finish_round();
        round.push_back({&region, band.y, chain.add(stages, area)});
        samples += needed;
      }
    }
    finish_round();
    builder_.retain_all();
  }

  void filter_and_lay_down(std::span<const Region> regions, const LayerGroup& group) {
    const Layer& source = group.source;
    const std::vector<Layer>& targets = group.targets;
    BlurChain chain(builder_, source, premultiply_);
    filter_in_rounds(chain, regions, source, targets.front(), [&](const Round& round) {
      CoverJobs jobs;
      jobs.reserve(round.size());
      for (const auto& [region, rows, added] : round) {
        Region band = *region;
        band.bounds.y = rows;
        add_cover(jobs, band, targets.front(), chain.result(added), source.y.count);
      }
      for (const Layer& target : targets) {
        const auto [filtered, alpha] = group.result_for(target, chain);
        lay_down({filtered}, {alpha, levels_to_codes(target.view)}, target, jobs);
      }
    });
  }

  void lay_down(const std::vector<View>& sources, Cover cover, const Layer& target,
                std::span<const Cover::Job> jobs) {
    cover.feather = settings_.feather;
    add_covers(builder_, sources, std::move(cover), target, jobs);
  }

  const Operand& from_;
  const Operand& to_;
  const Picture& picture_;
  const BlurSettings& settings_;
  BlurFilters& filters_;
  PlanBuilder& builder_;
  std::vector<Layer> inputs_;
  std::vector<Layer> outputs_;
  bool premultiply_;
};

}  // namespace

bool add_blur(PlanBuilder& builder, const Operand& from, const Operand& to,
              const Blurring& blurring, BlurFilters& filters, MaskCache& masks) {
  const BlurSettings& settings = blurring.settings;
  double frame_sigma = settings.sigma;
  bool whole_frame = true;
  Regions regions;
  if (blurring.selection && blurring.selection->whole) {
    frame_sigma = settings.sigma_for(Box::of(Rect::of(to.picture.size)).shorter_side());
  } else if (blurring.selection) {
    regions = regions_for(blurring.selection->shapes, settings, to.picture, masks);
    whole_frame = settings.invert;
  }
  if (whole_frame ? settings.changes_nothing_at(frame_sigma) : regions.empty()) return false;

  // A spare row that the input lacks is made last, so that it repeats nothing which is covered.
  Operand source = from;
  Operand target = to;
  source.picture.has_spare_chroma_row = target.picture.has_spare_chroma_row =
      from.picture.has_spare_chroma_row && to.picture.has_spare_chroma_row;
  std::vector<BlurPlanner> fields;
  for (const int field : fields_of(to.picture))
    fields.emplace_back(source, target, settings, filters, builder, field);
  if (whole_frame) {
    const bool would_halo =
        !regions.empty() && frame_sigma > 0 &&
        (settings.method == BlurMethod::gaussian || settings.method == BlurMethod::box);
    for (BlurPlanner& field : fields) {
      if (would_halo) {
        field.cover_around(regions, frame_sigma, widest_direct_sigma(blurring, to.picture));
      } else {
        field.cover_frame(frame_sigma, widest_direct_sigma(blurring, to.picture));
      }
    }
    add_spare_rows(builder, target);
    for (BlurPlanner& field : fields) field.uncover(regions, would_halo);
  } else {
    if (!blurring.saves_launches || !fields.front().copy_by_resampling())
      add_copy(builder, source, target);
    const auto disjoint =
        fields.front().may_cover_directly(regions) ? disjoint_parts(regions) : std::nullopt;
    for (BlurPlanner& field : fields) {
      if (disjoint) {
        field.cover_directly(*disjoint);
      } else {
        field.cover(regions);
      }
    }
  }
  if (!target.picture.has_spare_chroma_row) add_spare_rows(builder, to);
  return true;
}

Plan plan_blur(const BlurRequest& request, BlurFilters& filters, MaskCache& masks) {
  PlanBuilder builder;
  builder.keep(filters.begin_plan());
  const Operand from = add_input(builder, request.input);
  const Operand to = begin_output(builder, request.output);
  if (!add_blur(builder, from, to, request.blurring, filters, masks)) return {};
  end_output(builder, to);
  return builder.finish();
}

}  // namespace clvideo

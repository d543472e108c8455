#include "plan/blur/background_plan.hpp"

#include <cmath>

#include "plan/blur/covers.hpp"

namespace clvideo {
namespace {

// A band holds the weights and the weighted samples, each before and after the blur.
constexpr int64_t kScratchPerBand = 4 * kScratchPerRound;

// In pixels. Farther off, the regions have under a quarter of a 12-bit code's share in the blur.
int reach_of(double sigma) {
  return static_cast<int>(std::ceil(4 * sigma)) + kBandStep;
}

// One layer over one band of the frame.
class BandOfLayer {
 public:
  BandOfLayer(PlanBuilder& builder, const Background& background, const BackgroundLayer& layer,
              const Rect& band)
      : builder_(builder),
        background_(background),
        layer_(layer),
        area_(layer.targets.front().covering(band)),
        read_(area_) {
    if (area_.empty()) return;
    for (size_t stage = layer.stages.size(); stage-- > 0;)
      read_ = layer.stages[stage].sources(read_);
    weights_ = weighted_ = layer.source;
    std::tie(weights_.view, weights_.window) = builder.allocate_planar(read_, 1);
    std::tie(weighted_.view, weighted_.window) = builder.allocate_for(read_, layer.source.view);
    weigh();
  }

  void blur_and_recombine(std::span<const Layer> inputs) const {
    if (area_.empty()) return;
    BlurChain of_weights(builder_, weights_, false);
    BlurChain of_samples(builder_, weighted_, background_.premultiply);
    const auto blurred = [&](BlurChain& chain) {
      const size_t added = chain.add(layer_.stages, area_);
      chain.flush();
      return chain.result(added);
    };
    const std::array others{blurred(of_samples), blurred(of_weights), weights_.window};
    for (const Layer& target : layer_.targets) {
      const Layer& sharp = *std::ranges::find(inputs, target.components, &Layer::components);
      const auto [sums, alpha] = layer_.result_for(target, of_samples);
      builder_.add({{sharp.view, sums, of_weights.scratch_view(), weights_.view},
                    target.view,
                    Recombine{alpha,
                              levels_to_codes(target.view),
                              {{{area_, sharp.window, target.window}, others}}}});
    }
  }

 private:
  // Fills the weights and the weighted samples, with 0 where regions are kept.
  void weigh() const {
    const Layer& source = layer_.source;
    CoverJobs jobs{{{read_, source.window, weighted_.window}}};
    for (const Region& region : background_.kept) {
      const Rect area = weighted_.covering(region.bounds).within(read_);
      if (!area.empty()) jobs.push_back(cover_job(region, {area, source.window, weighted_.window}));
    }
    const size_t at_once = std::min(jobs.size(), Fade::kMaxJobs);
    Fade first{{.feather = background_.feather,
                .jobs = {jobs.begin(), jobs.begin() + static_cast<ptrdiff_t>(at_once)}}};
    first.jobs[0].overlaps = (uint64_t{1} << at_once) - 2;  // all but itself
    first.weights = weights_.window;
    // The blur weights colour by alpha, so alpha alone is faded.
    const int alpha = background_.premultiply ? source.channel_of(kAlpha) : kNoChannel;
    if (alpha >= 0) first.channels = 1U << alpha;
    describe_samples(first, weighted_);
    builder_.add({{source.view}, weighted_.view, std::move(first)});

    const std::span rest = std::span(jobs).subspan(at_once);
    const Cover black{.levels = {.gain = {}}, .feather = background_.feather};
    add_covers(builder_, {}, black, alpha >= 0 ? weighted_.only(std::array{alpha}) : weighted_,
               rest);
    for (Cover::Job& job : rest) job.target = weights_.window;
    add_covers(builder_, {}, black, weights_, rest);
  }

  PlanBuilder& builder_;
  const Background& background_;
  const BackgroundLayer& layer_;
  Rect area_;
  Rect read_;
  Layer weights_;
  Layer weighted_;
};

int band_rows(const Background& background, std::span<const BackgroundLayer> layers, int width) {
  int64_t row_samples = 0;
  for (const BackgroundLayer& layer : layers) {
    const Layer& source = layer.source;
    row_samples += divide_up(2 * (source.view.channels + 1) * width, source.x.sub * source.y.sub);
  }
  // Thinner bands would mostly blur one another's rows.
  const int least = 2 * reach_of(background.sigma);
  return round_up(std::max(static_cast<int>(kScratchPerBand / row_samples), least), kBandStep);
}

}  // namespace

void blur_background(PlanBuilder& builder, const Background& background,
                     std::span<const Layer> inputs, std::span<const BackgroundLayer> layers,
                     const std::function<void()>& blur_plainly) {
  Rect near = background.kept.front().bounds;
  for (const Region& region : background.kept) near = near.joined(region.bounds);
  near = near.grown(reach_of(background.sigma)).within(Rect::of(background.frame));
  near.y.begin -= near.y.begin % kBandStep;
  const int rows = band_rows(background, layers, near.x.size());

  const size_t mark = builder.scratch_in_use();
  for (int top = near.y.begin; top < near.y.end; top += rows) {
    builder.release_to(mark);
    std::vector<BandOfLayer> parts;
    parts.reserve(layers.size());
    for (const BackgroundLayer& layer : layers)
      parts.emplace_back(builder, background, layer,
                         Rect{near.x, near.y.within({top, top + rows})});
    // After the weighing, so that its stages share their launches with the weighted ones.
    if (top == near.y.begin) blur_plainly();
    for (const BandOfLayer& part : parts) part.blur_and_recombine(inputs);
  }
  builder.retain_all();
}

}  // namespace clvideo

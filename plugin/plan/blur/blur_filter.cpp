#include "plan/blur/blur_filter.hpp"

#include <bit>
#include <cmath>
#include <numeric>

namespace clvideo {
namespace {

// In samples of the coarser grid. With the blur between, aliasing stays under 0.05 of 255.
constexpr double kRegridSigma = 0.75;
constexpr double kRegridRadius = 3.6;
// A larger step would leave a GPU few work-items, each with a very long sum.
constexpr int kLargestReduction = 8;
// From here on, sliding a box along each axis costs less than summing its taps.
constexpr double kLeastSlidingSigma = 8;
constexpr size_t kMostBytesHeld = size_t{16} << 20;
constexpr size_t kMostChainsHeld = 4096;

double bell(double sigmas) {
  return std::exp(-0.5 * sigmas * sigmas);
}

// Leaves out at most `tail` of the weight. A negative sigma gives 2 * identity - Gaussian.
std::vector<double> gaussian_taps(double sigma, double tail) {
  const int reach = static_cast<int>(std::ceil(6 * std::abs(sigma)));
  std::vector<double> half{1};
  for (int distance = 1; distance <= reach; ++distance) half.push_back(bell(distance / sigma));
  const double total = 2 * std::accumulate(half.begin(), half.end(), 0.0) - 1;
  double dropped = 0;
  for (; half.size() > 1 && dropped + 2 * half.back() <= tail * total; half.pop_back()) {
    dropped += 2 * half.back();
  }
  std::vector<double> taps(half.rbegin(), half.rend());
  taps.insert(taps.end(), half.begin() + 1, half.end());
  if (sigma < 0) taps[half.size() - 1] -= 2 * (total - dropped);
  return taps;
}

// Whole taps, and a fraction of one at each end that brings the variance to sigma^2.
SlidingBox box_for(double sigma, int length) {
  const double variance = sigma * sigma;
  const double radius = std::floor((std::sqrt(12 * variance + 1) - 1) / 2);
  const double inner_variance = radius * (radius + 1) / 3;
  return {length, static_cast<int>(radius),
          (2 * radius + 1) * (variance - inner_variance) /
              (2 * ((radius + 1) * (radius + 1) - variance))};
}

std::vector<double> taps_of(const SlidingBox& box) {
  std::vector<double> taps(2 * box.radius + 3, 1);
  taps.front() = taps.back() = box.end_weight;
  return taps;
}

// Neighbouring samples of one cell, which a stage has summed into one.
struct Run {
  int cell;
  int samples;
};

// Sums up to `most` runs of a cell into each output, and leaves those in `runs`.
Weights means_of(std::vector<Run>& runs, int most) {
  const int count = static_cast<int>(runs.size());
  Weights weights({0, count}, Edge::repeat);
  std::vector<Run> merged;
  std::vector<double> taps;
  for (int first = 0, end = 0; first < count; first = end) {
    Run& sum = merged.emplace_back(Run{runs[first].cell, 0});
    for (taps.clear(); end < count && end - first < most && runs[end].cell == sum.cell; ++end) {
      taps.push_back(runs[end].samples);
      sum.samples += runs[end].samples;
    }
    weights.append(first, taps);
  }
  runs = std::move(merged);
  return weights;
}

Weights convolution(int count, const std::vector<double>& taps) {
  Weights weights({0, count}, Edge::mirror);
  const auto reach = static_cast<int>(taps.size() / 2);
  for (int output = 0; output < count; ++output) {
    if (output > reach && output + reach < count) {
      weights.append_shifted();
    } else {
      weights.append(output - reach, taps);
    }
  }
  return weights;
}

// A power of two, so that all the sigmas of an octave share their shrinking and enlarging tables.
int coarse_spacing(double sigma) {
  const auto coarsest =
      static_cast<int>(std::bit_floor(std::max(1U, static_cast<unsigned>(sigma / 2))));
  // Blurring a small picture with more taps is cheaper than a launch to shrink it again.
  const bool shrinks_once = sigma <= kLargestReduction * kLargestReduction;
  return std::min(coarsest, kLargestReduction * (shrinks_once ? 1 : kLargestReduction));
}

std::vector<Stage> zip(const std::vector<const BlockTable*>& x,
                       const std::vector<const BlockTable*>& y) {
  std::vector<Stage> stages;
  stages.reserve(x.size());
  for (size_t i = 0; i < x.size(); ++i) stages.push_back({x[i], y[i]});
  return stages;
}

}  // namespace

std::shared_ptr<const void> BlurFilters::begin_plan() {
  if (bytes_held_ > kMostBytesHeld || chains_.size() > kMostChainsHeld) *this = {};
  return owner_;
}

const std::vector<Stage>& BlurFilters::stages(BlurMethod method, double sigma, const Layer& layer,
                                              double widest_direct) {
  const bool is_wide =
      sigma > widest_direct && sigma >= widest_direct * std::min(layer.x.pitch(), layer.y.pitch());
  std::vector<Stage>& chain = chains_[{sigma, method, is_wide, layer.view.depth, layer.x, layer.y}];
  if (chain.empty()) chain = make_stages(method, sigma, layer, is_wide);
  return chain;
}

std::vector<Stage> BlurFilters::make_stages(BlurMethod method, double sigma, const Layer& layer,
                                            bool is_wide) {
  if (method == BlurMethod::pixelate) {
    const int cell = std::max(1, static_cast<int>(std::lround(2 * std::abs(sigma))));
    int reductions = 1;
    for (int side = divide_up(cell, std::min(layer.x.pitch(), layer.y.pitch()));
         side > 2 * kLargestReduction; side = divide_up(side, kLargestReduction)) {
      ++reductions;
    }
    return zip(pixelate(layer.x, cell, reductions), pixelate(layer.y, cell, reductions));
  }
  const double sigma_x = sigma / layer.x.pitch();
  const double sigma_y = sigma / layer.y.pitch();
  const double widest = std::max(sigma_x, sigma_y);
  if (method == BlurMethod::gaussian && is_wide) {
    int reductions = 0;
    for (int spacing = 1; spacing < coarse_spacing(widest); spacing *= kLargestReduction)
      ++reductions;
    return zip(wide_gaussian(layer.x.count, sigma_x, reductions),
               wide_gaussian(layer.y.count, sigma_y, reductions));
  }
  if (method == BlurMethod::box &&
      std::min(std::abs(sigma_x), std::abs(sigma_y)) >= kLeastSlidingSigma) {
    return {{.box = box_for(sigma_y, layer.y.count)}, {.box = box_for(sigma_x, layer.x.count)}};
  }

  // A twentieth of a code on each axis, at no more than the 12 bits that accuracy is held to.
  const double tail = std::ldexp(0.05, -std::min(layer.view.depth, 12));
  const auto direct = [&](int count, double axis_sigma) {
    return method == BlurMethod::box ? box(count, axis_sigma) : gaussian(count, axis_sigma, tail);
  };
  return {{direct(layer.x.count, sigma_x), direct(layer.y.count, sigma_y)}};
}

template <typename Make>
const BlockTable* BlurFilters::cached(const Key& key, const Make& make) {
  if (const auto found = tables_.find(key); found != tables_.end()) return found->second;
  return tables_[key] = keep(make());
}

const BlockTable* BlurFilters::keep(const Weights& weights) {
  const StoredBlocks& table = owner_->emplace_back(weights);
  bytes_held_ += table.bytes();
  return &table;
}

const BlockTable* BlurFilters::copy(int count) {
  return gaussian(count, 0, 0);
}

const BlockTable* BlurFilters::gaussian(int count, double sigma, double tail) {
  return cached({Kind::gaussian, count, count, sigma, tail},
                [&] { return convolution(count, gaussian_taps(sigma, tail)); });
}

const BlockTable* BlurFilters::box(int count, double sigma) {
  return cached({Kind::box, count, count, sigma, 0},
                [&] { return convolution(count, taps_of(box_for(sigma, count))); });
}

// Both grids span exactly the frame, so mirroring at their edges is the same mirroring.
const BlockTable* BlurFilters::regrid(int from, int to, double sigma) {
  return cached({Kind::regrid, from, to, sigma, 0}, [&] {
    Weights weights({0, from}, Edge::mirror);
    const std::function shape = [sigma](double distance) { return bell(distance / sigma); };
    for (int output = 0; output < to; ++output) {
      weights.append((output + 0.5) * from / to - 0.5, kRegridRadius * sigma, shape);
    }
    return weights;
  });
}

std::vector<const BlockTable*> BlurFilters::wide_gaussian(int count, double sigma, int reductions) {
  const int coarsest = coarse_spacing(sigma);
  std::vector<const BlockTable*> tables;
  double variance_left = sigma * sigma;
  int spacing = 1;
  int samples = count;
  const auto move_to_grid = [&](int new_samples) {
    const double step_sigma = kRegridSigma * spacing;
    variance_left -= step_sigma * step_sigma;
    return regrid(samples, new_samples, step_sigma * samples / count);
  };

  for (int level = 0; level < reductions; ++level) {
    if (spacing == coarsest) {
      tables.push_back(copy(samples));
      continue;
    }
    spacing = std::min(spacing * kLargestReduction, coarsest);
    tables.push_back(move_to_grid(divide_up(count, spacing)));
    samples = divide_up(count, spacing);
  }
  const BlockTable* enlarge = coarsest == 1 ? copy(count) : move_to_grid(count);
  tables.push_back(gaussian(samples, std::sqrt(variance_left) * samples / count, 3e-4));
  tables.push_back(enlarge);
  return tables;
}

// A cell's mean is taken in steps, for the reason that a wide Gaussian shrinks in steps.
std::vector<const BlockTable*> BlurFilters::pixelate(const Grid& grid, int cell, int reductions) {
  std::vector<const BlockTable*>& tables = cells_[{cell, reductions, grid}];
  if (!tables.empty()) return tables;
  // A sample belongs to the cell that holds its middle.
  std::vector<Run> runs;
  runs.reserve(grid.count);
  const auto cell_of = [&](int sample) {
    if (cell <= grid.pitch()) return sample;
    return (2 * (sample * grid.pitch() + grid.first_edge()) + grid.sub) / (2 * cell);
  };
  for (int sample = 0; sample < grid.count; ++sample) runs.push_back({cell_of(sample), 1});
  for (int step = 1; step <= reductions; ++step)
    tables.push_back(keep(means_of(runs, step < reductions ? kLargestReduction : grid.count)));
  Weights spread({0, static_cast<int>(runs.size())}, Edge::repeat);
  for (int sample = 0; sample < grid.count; ++sample)
    spread.append_copy(cell_of(sample) - cell_of(0));
  tables.push_back(keep(spread));
  return tables;
}

}  // namespace clvideo

#include "plan/blur_filter.hpp"

#include <bit>
#include <cmath>
#include <numeric>

namespace clvideo {
namespace {

// Variances add, so a wider Gaussian is done as: shrink, blur the small picture, enlarge.
constexpr double kWidestDirectSigma = 4;
// In samples of the coarser grid. With the blur between, aliasing stays under 0.05 of 255.
constexpr double kRegridSigma = 0.75;
constexpr double kRegridRadius = 3.6;
// A larger step would leave a GPU few work-items, each with a very long sum.
constexpr int kLargestReduction = 8;
// Past this span a tile is mostly overlap, and the axes are cheaper apart.
constexpr int kWidestFusedSpan = 96;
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
std::vector<double> box_taps(double sigma) {
  const double variance = sigma * sigma;
  const double radius = std::floor((std::sqrt(12 * variance + 1) - 1) / 2);
  const double inner_variance = radius * (radius + 1) / 3;
  std::vector<double> taps(static_cast<size_t>(2 * radius + 3), 1);
  taps.front() = taps.back() = (2 * radius + 1) * (variance - inner_variance) /
                               (2 * ((radius + 1) * (radius + 1) - variance));
  return taps;
}

Weights slide(int count, const std::vector<double>& taps) {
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

std::vector<Stage> zip(const std::vector<BlocksPtr>& x, const std::vector<BlocksPtr>& y) {
  std::vector<Stage> stages;
  stages.reserve(x.size());
  for (size_t i = 0; i < x.size(); ++i) stages.push_back({x[i], y[i]});
  return stages;
}

}  // namespace

const std::vector<Stage>& BlurFilters::stages(BlurMethod method, double sigma, const Layer& layer) {
  if (bytes_held_ > kMostBytesHeld || chains_.size() > kMostChainsHeld) *this = {};
  std::vector<Stage>& chain = chains_[{sigma, method, layer.view.depth, layer.x, layer.y}];
  if (chain.empty()) chain = make_stages(method, sigma, layer);
  return chain;
}

std::vector<Stage> BlurFilters::make_stages(BlurMethod method, double sigma, const Layer& layer) {
  if (method == BlurMethod::pixelate) {
    const double cell = std::max(1.0, std::round(2 * std::abs(sigma)));
    return zip(pixelate(layer.x, cell), pixelate(layer.y, cell));
  }
  const double sigma_x = sigma / layer.x.pitch();
  const double sigma_y = sigma / layer.y.pitch();
  const double widest = std::max(sigma_x, sigma_y);
  if (method == BlurMethod::gaussian && widest > kWidestDirectSigma) {
    int reductions = 0;
    for (int spacing = 1; spacing < coarse_spacing(widest); spacing *= kLargestReduction)
      ++reductions;
    return zip(wide_gaussian(layer.x.count, sigma_x, reductions),
               wide_gaussian(layer.y.count, sigma_y, reductions));
  }

  // A twentieth of a code on each axis, at no more than the 12 bits that accuracy is held to.
  const double tail = std::ldexp(0.05, -std::min(layer.view.depth, 12));
  const auto direct = [&](int count, double axis_sigma) {
    return method == BlurMethod::box ? box(count, axis_sigma) : gaussian(count, axis_sigma, tail);
  };
  Stage both{direct(layer.x.count, sigma_x), direct(layer.y.count, sigma_y)};
  if (both.x->span() <= kWidestFusedSpan) return {both};
  return {{copy(layer.x.count), both.y}, {both.x, copy(layer.y.count)}};
}

BlocksPtr BlurFilters::cached(const Key& key, const std::function<Weights()>& make) {
  if (const auto found = tables_.find(key); found != tables_.end()) return found->second;
  BlocksPtr table = std::make_shared<BlockTable>(make());
  bytes_held_ += table->weights().bytes();
  return tables_[key] = std::move(table);
}

BlocksPtr BlurFilters::copy(int count) {
  return gaussian(count, 0, 0);
}

BlocksPtr BlurFilters::gaussian(int count, double sigma, double tail) {
  return cached({Kind::gaussian, count, count, sigma, tail},
                [&] { return slide(count, gaussian_taps(sigma, tail)); });
}

BlocksPtr BlurFilters::box(int count, double sigma) {
  return cached({Kind::box, count, count, sigma, 0}, [&] { return slide(count, box_taps(sigma)); });
}

// Both grids span exactly the frame, so mirroring at their edges is the same mirroring.
BlocksPtr BlurFilters::regrid(int from, int to, double sigma) {
  return cached({Kind::regrid, from, to, sigma, 0}, [&] {
    Weights weights({0, from}, Edge::mirror);
    const std::function shape = [sigma](double distance) { return bell(distance / sigma); };
    for (int output = 0; output < to; ++output) {
      weights.append((output + 0.5) * from / to - 0.5, kRegridRadius * sigma, shape);
    }
    return weights;
  });
}

std::vector<BlocksPtr> BlurFilters::wide_gaussian(int count, double sigma, int reductions) {
  const int coarsest = coarse_spacing(sigma);
  std::vector<BlocksPtr> tables;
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
  BlocksPtr enlarge = coarsest == 1 ? copy(count) : move_to_grid(count);
  tables.push_back(gaussian(samples, std::sqrt(variance_left) * samples / count, 3e-4));
  tables.push_back(std::move(enlarge));
  return tables;
}

std::vector<BlocksPtr> BlurFilters::pixelate(const Grid& grid, double cell) {
  // A sample belongs to the cell that holds its middle.
  const double samples_in_cell = cell / grid.pitch();
  if (samples_in_cell <= 1) return {copy(grid.count), copy(grid.count)};
  const double middle = (grid.first_edge() + grid.sub / 2.0) / grid.pitch();
  const auto cell_of = [&](int sample) {
    return static_cast<int>((sample + middle) * grid.pitch() / cell);
  };
  const auto means = [&] {
    Weights weights({0, grid.count}, Edge::repeat);
    for (int first = 0, end = 0; first < grid.count; first = end) {
      while (end < grid.count && cell_of(end) == cell_of(first)) ++end;
      weights.append(first, std::vector<double>(end - first, 1));
    }
    return weights;
  };
  const auto spread = [&] {
    Weights weights({0, cell_of(grid.count - 1) + 1}, Edge::repeat);
    for (int sample = 0; sample < grid.count; ++sample) weights.append_copy(cell_of(sample));
    return weights;
  };
  return {cached({Kind::cell_means, grid.count, grid.pitch(), cell, middle}, means),
          cached({Kind::cell_spread, grid.count, grid.pitch(), cell, middle}, spread)};
}

}  // namespace clvideo

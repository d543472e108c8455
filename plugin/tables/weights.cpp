#include "tables/weights.hpp"

#include <array>
#include <climits>
#include <cmath>
#include <numeric>

#include "base/error.hpp"

namespace clvideo {
namespace {

// Lanczos is not quite 0 at whole distances, and such taps would only lengthen the run.
constexpr double kNegligibleTap = 1e-12;

}  // namespace

int Weights::fold(int index) const {
  if (index >= window_.begin && index < window_.end) return index;
  if (edge_ == Edge::repeat) return std::clamp(index, window_.begin, window_.end - 1);
  const int period = 2 * window_.size();
  const int phase = ((index - window_.begin) % period + period) % period;
  return window_.begin + std::min(phase, period - 1 - phase);
}

void Weights::append(int first, std::span<const double> taps) {
  const int count = static_cast<int>(taps.size());
  if (!window_.contains({first, first + count})) {
    Range reached{INT_MAX, INT_MIN};
    for (int index = first; index < first + count; ++index) {
      reached = reached.joined({fold(index), fold(index) + 1});
    }
    folded_.assign(reached.size(), 0);
    for (int i = 0; i < count; ++i) folded_[fold(first + i) - reached.begin] += taps[i];
    first = reached.begin;
    taps = folded_;
  }
  for (; taps.size() > 1 && std::abs(taps.front()) < kNegligibleTap; ++first)
    taps = taps.subspan(1);
  while (taps.size() > 1 && std::abs(taps.back()) < kNegligibleTap) {
    taps = taps.first(taps.size() - 1);
  }
  const double scale = 1 / std::accumulate(taps.begin(), taps.end(), 0.0);
  Run run{{first, first + static_cast<int>(taps.size())}, static_cast<uint32_t>(taps_.size())};
  for (const double tap : taps) taps_.push_back(static_cast<float>(tap * scale));
  if (size() > 0 &&
      std::ranges::equal(std::span(taps_).subspan(run.start), this->taps(size() - 1))) {
    taps_.resize(run.start);
    run.start = runs_.back().start;
  }
  runs_.push_back(run);
}

void Weights::append_shifted() {
  Run run = runs_.back();
  run.sources = {run.sources.begin + 1, run.sources.end + 1};
  invariant(window_.contains(run.sources), "a run lies in its window");
  runs_.push_back(run);
}

void Weights::append(double centre, double radius, const std::function<double(double)>& shape) {
  // A tap at exactly the radius is left out, whichever way the arithmetic rounded.
  const double reach = radius - 1e-9;
  const int first = static_cast<int>(std::ceil(centre - reach));
  sampled_.clear();
  for (int index = first; index <= centre + reach; ++index)
    sampled_.push_back(shape(index - centre));
  // Lanczos sharpening can cancel the whole sum, leaving nothing to normalise.
  if (std::abs(std::accumulate(sampled_.begin(), sampled_.end(), 0.0)) < 1e-6) {
    append_copy(static_cast<int>(std::lround(centre)));
  } else {
    append(first, sampled_);
  }
}

void Weights::append_copy(int source) {
  append(source, std::array{1.0});
}

std::span<const float> Weights::taps(int output) const {
  return std::span(taps_).subspan(runs_[output].start, runs_[output].sources.size());
}

Weights composed(const Weights& first, const Weights& second) {
  invariant(Range{0, first.size()}.contains(second.window()),
            "a stage reads the last one's outputs");
  Weights weights(first.window(), Edge::repeat);
  std::vector<double> taps;
  for (int output = 0; output < second.size(); ++output) {
    const Range between = second.sources(output);
    Range reached{INT_MAX, INT_MIN};
    for (int middle = between.begin; middle < between.end; ++middle)
      reached = reached.joined(first.sources(middle));
    taps.assign(reached.size(), 0);
    for (int middle = between.begin; middle < between.end; ++middle) {
      const double share = second.taps(output)[middle - between.begin];
      size_t at = first.sources(middle).begin - reached.begin;
      for (const float tap : first.taps(middle)) taps[at++] += share * tap;
    }
    weights.append(reached.begin, taps);
  }
  return weights;
}

}  // namespace clvideo

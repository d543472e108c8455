#include "tables/tables.hpp"

#include <array>
#include <atomic>
#include <climits>
#include <cmath>
#include <numeric>

#include "kernels/arguments.h"

namespace clvideo {
namespace {

// Far more than a device's positions can be out by.
constexpr double kSlack = 1e-6;

bool blends_at_sixteenths(std::span<const float> pair) {
  const double sixteenths = pair.size() < 2 ? 0 : 16.0 * pair[1] / (pair[0] + pair[1]);
  return std::abs(sixteenths - std::round(sixteenths)) < 1e-5;
}

// How many taps the first of two fetches takes. An edge leaves three, and one of them goes alone.
size_t first_fetch(std::span<const float> taps) {
  return taps.size() == 3 && !blends_at_sixteenths(taps) ? 1 : std::min<size_t>(2, taps.size());
}

// Spare lanes repeat the last output, so that they compute something finite.
int output_at(const Weights& weights, size_t block, int lane) {
  return std::min(static_cast<int>(block) * kBlockOutputs + lane, weights.size() - 1);
}

// Whether an output is an earlier one, so many source samples further on.
bool is_shifted(const Weights& weights, int output, int earlier, int shift) {
  const std::span<const float> taps = weights.taps(output);
  return weights.sources(output).begin == weights.sources(earlier).begin + shift &&
         (taps.data() == weights.taps(earlier).data() ||
          std::ranges::equal(taps, weights.taps(earlier)));
}

// Whether a block's outputs are the last one's, so many source samples further on.
bool repeats_previous(const Weights& weights, size_t block, int shift) {
  for (int lane = 0; lane < kBlockOutputs; ++lane) {
    if (!is_shifted(weights, output_at(weights, block, lane), output_at(weights, block - 1, lane),
                    shift)) {
      return false;
    }
  }
  return true;
}

// Looks outwards from the middle, where there is no edge.
Decimation decimation_of(const Weights& weights) {
  if (weights.size() < 2 * kBlockOutputs) return {};
  const int middle = weights.size() / 2;
  const int factor = weights.sources(middle).begin - weights.sources(middle - 1).begin;
  if (factor < 2) return {};
  const auto follows = [&](int output) { return is_shifted(weights, output, output - 1, factor); };
  Range outputs{middle, middle + 1};
  while (outputs.begin > 0 && follows(outputs.begin)) --outputs.begin;
  while (outputs.end < weights.size() && follows(outputs.end)) ++outputs.end;
  // A ratio that is only nearly whole has such stretches too, but short ones.
  const bool is_whole =
      outputs.begin <= kBlockOutputs && outputs.end + kBlockOutputs >= weights.size();
  return is_whole ? Decimation{outputs, factor} : Decimation{};
}

}  // namespace

Table::Table() {
  static std::atomic<uint64_t> tables_made = 0;
  id_ = ++tables_made;
}

StoredBlocks::StoredBlocks(const Weights& weights) {
  window_ = weights.window();
  outputs_ = weights.size();
  invariant(outputs_ > 0, "a table has outputs");
  place_blocks(weights);
  store_block(weights, 0);
  for (size_t index = 1; index < blocks_.size(); ++index) {
    const int first = blocks_[index].first;
    const int shift = first - blocks_[index - 1].first;
    advance_ = std::max(advance_, std::abs(shift));
    // Blurs and whole ratios repeat one block, which then stays in the device's cache.
    if (repeats_previous(weights, index, shift)) {
      blocks_[index] = blocks_[index - 1];
      blocks_[index].first = first;
    } else {
      store_block(weights, index);
    }
  }
  invariant(window_.contains(sources({0, outputs_})), "blocks lie in their window");
  decimation_ = decimation_of(weights);
}

void StoredBlocks::store_block(const Weights& weights, size_t index) {
  Block& block = blocks_[index];
  const size_t start = weights_.size();
  block.weights = static_cast<int>(blocks_.size() + start / kBlockOutputs);
  weights_.resize(start + static_cast<size_t>(span_) * kBlockOutputs);
  std::array<int, kBlockOutputs> skips{};
  for (int lane = 0; lane < kBlockOutputs; ++lane) {
    const int output = output_at(weights, index, lane);
    size_t at = skips.at(lane) = weights.sources(output).begin - block.first;
    for (const float tap : weights.taps(output))
      weights_[start + at++ * kBlockOutputs + lane] = tap;
    block.taps = std::max(block.taps, weights.sources(output).size());
  }
  taps_ = std::max(taps_, block.taps);
  if (span_ > UINT8_MAX) block.taps = span_;
  std::ranges::transform(skips, block.skips.begin(),
                         [&](int skip) { return std::min(skip, span_ - block.taps); });
}

void StoredBlocks::place_blocks(const Weights& weights) {
  std::vector<int> starts(divide_up(outputs_, kBlockOutputs), INT_MAX);
  for (int output = 0; output < outputs_; ++output) {
    int& start = starts[output / kBlockOutputs];
    start = std::min(start, weights.sources(output).begin);
  }
  const auto lower = [](int a, int b) { return std::min(a, b); };
  if (starts.front() <= starts.back()) {
    std::partial_sum(starts.rbegin(), starts.rend(), starts.rbegin(), lower);
  } else {
    std::partial_sum(starts.begin(), starts.end(), starts.begin(), lower);
  }
  for (int output = 0; output < outputs_; ++output)
    span_ = std::max(span_, weights.sources(output).end - starts[output / kBlockOutputs]);
  blocks_.reserve(starts.size());
  for (int& start : starts) {
    start = std::min(start, window_.end - span_);
    blocks_.push_back({start});
  }
  starts_ = std::move(starts);
}

Weights StoredBlocks::weights() const {
  Weights weights(window_, Edge::repeat);
  std::vector<double> taps(span_);
  for (int output = 0; output < outputs_; ++output) {
    const Block& block = blocks_[output / kBlockOutputs];
    const size_t start = (block.weights - blocks_.size()) * kBlockOutputs + output % kBlockOutputs;
    for (size_t tap = 0; tap < taps.size(); ++tap)
      taps[tap] = weights_[start + tap * kBlockOutputs];
    weights.append(block.first, taps);
  }
  return weights;
}

void StoredBlocks::append_words(std::vector<uint32_t>& words) const {
  append_as_words(words, std::span(blocks_));
  append_as_words(words, std::span(weights_));
}

FetchesPtr FetchTable::of(const Weights& weights, bool pair_taps) {
  auto table = std::make_shared<FetchTable>();
  table->fetches_.reserve(size_t{2} * weights.size());
  for (int output = 0; output < weights.size(); ++output) {
    const std::span<const float> taps = weights.taps(output);
    if (taps.size() > (pair_taps ? 4 : 2)) return nullptr;
    const size_t split = pair_taps ? first_fetch(taps) : 1;
    if (split < taps.size()) table->is_wide_ = true;
    for (const auto pair : {taps.first(split), taps.subspan(split)}) {
      const double weight = std::accumulate(pair.begin(), pair.end(), 0.0);
      // Samplers keep 8 bits of fraction. Rounding here serves those that would truncate.
      const double fraction = pair.size() == 2 ? std::round(256 * pair[1] / weight) / 256 : 0;
      const auto first =
          static_cast<double>(weights.sources(output).begin + (pair.data() - taps.data()));
      table->fetches_.push_back(
          {static_cast<float>(first + 0.5 + fraction), static_cast<float>(weight)});
    }
  }
  return table;
}

void FetchTable::append_words(std::vector<uint32_t>& words) const {
  append_as_words(words, std::span(fetches_));
}

bool pairs_at_sixteenths(const Weights& weights) {
  for (int output = 0; output < weights.size(); ++output) {
    const std::span<const float> taps = weights.taps(output);
    if (!blends_at_sixteenths(taps.first(first_fetch(taps))) ||
        !blends_at_sixteenths(taps.subspan(first_fetch(taps)))) {
      return false;
    }
  }
  return true;
}

Curve::Curve(const std::function<double(double)>& function, Steps steps)
    : midway_(static_cast<float>(function(steps == Steps::even ? 0.5 : 0.0625))) {
  constexpr int per_octave = 1 << kOctaveBits;
  const auto start_of = [&](int step) {
    if (steps == Steps::even) return (step - 0.5) / int{kCurveSteps};
    return std::ldexp(1 + 1.0 * (step % per_octave) / per_octave, step / per_octave - kOctaves);
  };
  double from = 0;
  double value = function(0);
  for (int step = 1; from < 1; ++step) {
    const double to = std::min(start_of(step), 1.0);
    const double next = function(to);
    const double slope = (next - value) / (to - from);
    lines_.push_back({static_cast<float>(value - slope * from), static_cast<float>(slope)});
    from = to;
    value = next;
  }
  // An input of 1 begins another octave.
  if (steps == Steps::by_octave) lines_.push_back({static_cast<float>(value), 0});
}

void Curve::append_words(std::vector<uint32_t>& words) const {
  append_as_words(words, std::span(lines_));
}

SampledBlocks::SampledBlocks(Sampling sampling, std::function<Weights()> on_host)
    : sampling_(std::move(sampling)), on_host_(std::move(on_host)) {
  const double step = std::abs(sampling_.step);
  outputs_ = sampling_.outputs;
  window_ = sampling_.window;
  span_ = std::min(sampling_.window.size(),
                   static_cast<int>((kBlockOutputs - 1) * step + 2 * sampling_.reach + kSlack) + 1);
  advance_ = static_cast<int>(std::ceil(kBlockOutputs * step + kSlack));
  taps_ = std::min(span_, static_cast<int>(2 * sampling_.reach + kSlack) + 1);
}

size_t SampledBlocks::words() const {
  return static_cast<size_t>(round_up(outputs_, kBlockOutputs)) * (1 + span_);
}

}  // namespace clvideo

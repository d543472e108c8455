#include "plan/tables.hpp"

#include <atomic>
#include <bit>
#include <climits>
#include <cmath>
#include <numeric>

#include "kernels/arguments.h"

namespace clvideo {
namespace {

bool blends_at_sixteenths(std::span<const float> pair) {
  const double sixteenths = pair.size() < 2 ? 0 : 16.0 * pair[1] / (pair[0] + pair[1]);
  return std::abs(sixteenths - std::round(sixteenths)) < 1e-5;
}

// How many taps the first of two fetches takes. An edge leaves three, and one of them goes alone.
size_t first_fetch(std::span<const float> taps) {
  return taps.size() == 3 && !blends_at_sixteenths(taps) ? 1 : std::min<size_t>(2, taps.size());
}

}  // namespace

Table::Table() {
  static std::atomic<uint64_t> tables_made = 0;
  id_ = ++tables_made;
}

BlockTable::BlockTable(Weights weights)
    : weights_(std::move(weights)), starts_(divide_up(outputs(), kBlockOutputs), INT_MAX) {
  invariant(outputs() > 0, "a table has outputs");
  for (int output = 0; output < outputs(); ++output) {
    int& start = starts_[output / kBlockOutputs];
    start = std::min(start, weights_.sources(output).begin);
  }
  const auto lower = [](int a, int b) { return std::min(a, b); };
  if (starts_.front() <= starts_.back()) {
    std::partial_sum(starts_.rbegin(), starts_.rend(), starts_.rbegin(), lower);
  } else {
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin(), lower);
  }
  for (int output = 0; output < outputs(); ++output)
    span_ = std::max(span_, weights_.sources(output).end - starts_[output / kBlockOutputs]);
  for (int& start : starts_) start = std::min(start, weights_.window().end - span_);
  for (size_t block = 1; block < starts_.size(); ++block)
    advance_ = std::max(advance_, std::abs(starts_[block] - starts_[block - 1]));
  invariant(weights_.window().contains(sources({0, outputs()})), "blocks lie in their window");
}

// Spare lanes repeat the last output, so that they compute something finite.
int BlockTable::output_at(size_t block, int lane) const {
  return std::min(static_cast<int>(block) * kBlockOutputs + lane, outputs() - 1);
}

bool BlockTable::repeats_previous(size_t block) const {
  for (int lane = 0; lane < kBlockOutputs; ++lane) {
    const int own = output_at(block, lane);
    const int earlier = output_at(block - 1, lane);
    const std::span<const float> taps = weights_.taps(own);
    if (weights_.sources(own).begin - starts_[block] !=
        weights_.sources(earlier).begin - starts_[block - 1]) {
      return false;
    }
    if (taps.data() != weights_.taps(earlier).data() &&
        !std::ranges::equal(taps, weights_.taps(earlier))) {
      return false;
    }
  }
  return true;
}

void BlockTable::append_words(std::vector<uint32_t>& words) const {
  std::call_once(serialised_, [&] { words_ = serialise(); });
  words.insert(words.end(), words_.begin(), words_.end());
}

std::vector<uint32_t> BlockTable::serialise() const {
  const size_t block_words = static_cast<size_t>(span_) * kBlockOutputs;
  std::vector<uint32_t> words(round_up<size_t>(2 * starts_.size(), kBlockOutputs));
  for (size_t block = 0; block < starts_.size(); ++block) {
    // Blurs and whole ratios repeat one block, which then stays in the device's cache.
    if (block == 0 || !repeats_previous(block)) {
      words.resize(words.size() + block_words);
      for (int lane = 0; lane < kBlockOutputs; ++lane) {
        const int output = output_at(block, lane);
        const size_t skipped = weights_.sources(output).begin - starts_[block];
        size_t at = words.size() - block_words + skipped * kBlockOutputs + lane;
        for (const float tap : weights_.taps(output)) {
          words[at] = std::bit_cast<uint32_t>(tap);
          at += kBlockOutputs;
        }
      }
    }
    words[2 * block] = starts_[block];
    words[2 * block + 1] = (words.size() - block_words) / kBlockOutputs;
  }
  return words;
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
  for (const auto [coordinate, weight] : fetches_) {
    words.push_back(std::bit_cast<uint32_t>(coordinate));
    words.push_back(std::bit_cast<uint32_t>(weight));
  }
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

Curve::Curve(const std::function<double(double)>& function, int root) {
  for (int step = 0; step <= kCurveSteps; ++step) {
    const double input = std::pow(static_cast<double>(step) / int{kCurveSteps}, root);
    values_.push_back(static_cast<float>(function(input)));
  }
}

void Curve::append_words(std::vector<uint32_t>& words) const {
  for (const float value : values_) words.push_back(std::bit_cast<uint32_t>(value));
}

}  // namespace clvideo

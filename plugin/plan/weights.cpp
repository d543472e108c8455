#include "plan/weights.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <climits>
#include <cmath>
#include <numeric>

namespace clvideo {
namespace {

// Lanczos is not quite 0 at whole distances, and such taps would only lengthen the run.
constexpr double kNegligibleTap = 1e-12;

// Where each block starts. Kernels rely on the starts running one way, and on every block's `span`
// samples lying in the window.
std::vector<int> block_starts(const Weights& weights, int& span) {
  const int blocks = divide_up(weights.size(), kBlockOutputs);
  std::vector<int> starts(blocks, INT_MAX);
  for (int output = 0; output < weights.size(); ++output) {
    int& start = starts[output / kBlockOutputs];
    start = std::min(start, weights.sources(output).begin);
  }
  const auto lower = [](int a, int b) { return std::min(a, b); };
  if (starts.front() <= starts.back()) {
    std::partial_sum(starts.rbegin(), starts.rend(), starts.rbegin(), lower);
  } else {
    std::partial_sum(starts.begin(), starts.end(), starts.begin(), lower);
  }
  span = 0;
  for (int output = 0; output < weights.size(); ++output) {
    span = std::max(span, weights.sources(output).end - starts[output / kBlockOutputs]);
  }
  for (int& start : starts) start = std::min(start, weights.window().end - span);
  return starts;
}

bool blends_at_sixteenths(std::span<const float> pair) {
  const double sixteenths = pair.size() < 2 ? 0 : 16.0 * pair[1] / (pair[0] + pair[1]);
  return std::abs(sixteenths - std::round(sixteenths)) < 1e-5;
}

// How many taps the first of two fetches takes. An edge leaves three, and one of them goes alone.
size_t first_fetch(std::span<const float> taps) {
  return taps.size() == 3 && !blends_at_sixteenths(taps) ? 1 : std::min<size_t>(2, taps.size());
}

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
      reached = {std::min(reached.begin, fold(index)), std::max(reached.end, fold(index) + 1)};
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
  runs_.push_back({{first, first + static_cast<int>(taps.size())}, taps_.size()});
  for (const double tap : taps) taps_.push_back(static_cast<float>(tap * scale));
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

Table::Table() {
  static std::atomic<uint64_t> tables_made = 0;
  id = ++tables_made;
}

TablePtr block_table(const Weights& weights) {
  auto table = std::make_shared<Table>();
  const std::vector<int> starts = block_starts(weights, table->span);
  table->outputs = weights.size();
  std::vector<uint32_t>& words = table->words;
  words.resize(round_up<size_t>(2 * starts.size(), 4));
  std::vector<uint32_t> block;
  std::vector<uint32_t> previous;
  for (size_t index = 0; index < starts.size(); ++index) {
    block.assign(static_cast<size_t>(table->span) * kBlockOutputs, 0);
    for (int lane = 0; lane < kBlockOutputs; ++lane) {
      // Spare lanes repeat the last output, so that they compute something finite.
      const int output =
          std::min(static_cast<int>(index) * kBlockOutputs + lane, weights.size() - 1);
      size_t at =
          static_cast<size_t>(weights.sources(output).begin - starts[index]) * kBlockOutputs;
      for (const float tap : weights.taps(output)) {
        block[at + lane] = std::bit_cast<uint32_t>(tap);
        at += kBlockOutputs;
      }
    }
    // Blurs and whole ratios repeat one block, which then stays in the device's cache.
    if (block != previous) {
      words.insert(words.end(), block.begin(), block.end());
      previous.swap(block);
    }
    words[2 * index] = starts[index];
    words[2 * index + 1] = (words.size() - previous.size()) / kBlockOutputs;
    if (index > 0) {
      table->advance = std::max(table->advance, std::abs(starts[index] - starts[index - 1]));
    }
  }
  return table;
}

Range sources_read(const Table& table, Range outputs) {
  const auto start = [&](int output) {
    return static_cast<int>(table.words[size_t{2} * (output / kBlockOutputs)]);
  };
  const int one_end = start(outputs.begin);
  const int other_end = start(outputs.end - 1);
  return {std::min(one_end, other_end), std::max(one_end, other_end) + table.span};
}

TablePtr composed(const Table& first, const Table& second) {
  const auto weight = [](const Table& table, int output, int tap) {
    const size_t block = table.words[size_t{2} * (output / kBlockOutputs) + 1];
    return std::bit_cast<float>(
        table.words[(block + tap) * kBlockOutputs + output % kBlockOutputs]);
  };
  Weights weights(sources_read(first, {0, first.outputs}), Edge::repeat);
  std::vector<double> taps;
  for (int output = 0; output < second.outputs; ++output) {
    const Range between = sources_read(second, {output, output + 1});
    const Range sources = sources_read(first, between);
    taps.assign(sources.size(), 0);
    for (int middle = between.begin; middle < between.end; ++middle) {
      const double share = weight(second, output, middle - between.begin);
      const int start = sources_read(first, {middle, middle + 1}).begin - sources.begin;
      for (int tap = 0; tap < first.span; ++tap)
        taps[start + tap] += share * weight(first, middle, tap);
    }
    weights.append(sources.begin, taps);
  }
  return block_table(weights);
}

TablePtr fetch_table(const Weights& weights, bool pair_taps) {
  auto table = std::make_shared<Table>();
  table->span = 1;
  for (int output = 0; output < weights.size(); ++output) {
    const std::span<const float> taps = weights.taps(output);
    if (taps.size() > (pair_taps ? 4 : 2)) return nullptr;
    const size_t split = pair_taps ? first_fetch(taps) : 1;
    if (split < taps.size()) table->span = 2;
    for (const auto pair : {taps.first(split), taps.subspan(split)}) {
      const double weight = std::accumulate(pair.begin(), pair.end(), 0.0);
      // Samplers keep 8 bits of fraction. Rounding here serves those that would truncate.
      const double fraction = pair.size() == 2 ? std::round(256 * pair[1] / weight) / 256 : 0;
      const auto first =
          static_cast<double>(weights.sources(output).begin + (pair.data() - taps.data()));
      table->words.push_back(std::bit_cast<uint32_t>(static_cast<float>(first + 0.5 + fraction)));
      table->words.push_back(std::bit_cast<uint32_t>(static_cast<float>(weight)));
    }
  }
  return table;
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

}  // namespace clvideo

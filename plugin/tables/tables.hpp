// The constants that kernels read.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <vector>

#include "base/error.hpp"
#include "tables/weights.hpp"

namespace clvideo {

class SampledBlocks;

// Immutable, and so safe to share between threads.
class Table {
 public:
  Table();
  virtual ~Table() = default;
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  // Tells a device whether it already holds the words.
  uint64_t id() const { return id_; }
  virtual void append_words(std::vector<uint32_t>& words) const = 0;
  // Null unless the device makes the words.
  virtual const SampledBlocks* sampled() const { return nullptr; }

 private:
  uint64_t id_;
};

constexpr int kBlockOutputs = 4;

// Outputs that all have the same taps, each `factor` source samples after the last one's. They
// are all of a table's outputs but at most a block at each edge, or else there are none.
struct Decimation {
  Range outputs;
  int factor = 0;
};

// Weights in the blocks that kernels/tile.cl describes. The blocks' starts run one way, and every
// block's span lies in the window.
class BlockTable : public Table {
 public:
  int outputs() const { return outputs_; }
  // Source samples in a block.
  int span() const { return span_; }
  // No step from one block's first sample to the next's is larger.
  int advance() const { return advance_; }
  // No output has more.
  int taps() const { return taps_; }
  const Decimation& decimation() const { return decimation_; }
  // The samples that a kernel may load to make these outputs.
  Range sources(Range outputs) const {
    invariant(!outputs.empty() && Range{0, outputs_}.contains(outputs),
              "a table has the outputs that are asked of it");
    if (starts_.empty()) return window_;
    const int one_end = starts_[outputs.begin / kBlockOutputs];
    const int other_end = starts_[(outputs.end - 1) / kBlockOutputs];
    return {std::min(one_end, other_end), std::max(one_end, other_end) + span_};
  }
  virtual Weights weights() const = 0;

 protected:
  int outputs_ = 0;
  int span_ = 0;
  int advance_ = 0;
  int taps_ = 0;
  Decimation decimation_;
  Range window_;
  std::vector<int> starts_;  // of each block, unless only the device knows them
};
using BlocksPtr = std::shared_ptr<const BlockTable>;

// Made on the host.
class StoredBlocks final : public BlockTable {
 public:
  explicit StoredBlocks(const Weights& weights);

  size_t bytes() const { return blocks_.size() * sizeof(Block) + weights_.size() * sizeof(float); }
  Weights weights() const override;
  void append_words(std::vector<uint32_t>& words) const override;

 private:
  struct Block {
    int first = 0;
    int weights = 0;  // in groups of four words from the table's start, where the blocks come first
    std::array<uint8_t, kBlockOutputs> skips{};
    int taps = 0;
  };

  void place_blocks(const Weights& weights);
  void store_block(const Weights& weights, size_t index);

  std::vector<Block> blocks_;
  std::vector<float> weights_;
};

// Weights as the fetches that kernels/sample.cl describes: two for each output.
class FetchTable final : public Table {
 public:
  struct Fetch {
    float coordinate;
    float weight;
  };

  // Null if an output needs more than two. With `pair_taps` a fetch blends two taps.
  static std::shared_ptr<const FetchTable> of(const Weights& weights, bool pair_taps);

  // Whether any output's second fetch counts.
  bool is_wide() const { return is_wide_; }
  void append_words(std::vector<uint32_t>& words) const override;

 private:
  std::vector<Fetch> fetches_;
  bool is_wide_ = false;
};
using FetchesPtr = std::shared_ptr<const FetchTable>;

// Whether every pair of taps blends at a whole number of sixteenths, where samplers are exact.
bool pairs_at_sixteenths(const Weights& weights);

// A function on 0..1, as the straight lines that kernels/curve.cl reads.
class Curve final : public Table {
 public:
  // Steps by octave suit a function that is steepest at 0.
  enum class Steps { even, by_octave };

  Curve(const std::function<double(double)>& function, Steps steps);

  float midway() const { return midway_; }
  void append_words(std::vector<uint32_t>& words) const override;

 private:
  struct Line {
    float intercept;
    float slope;
  };

  std::vector<Line> lines_;
  float midway_;
};
using CurvePtr = std::shared_ptr<const Curve>;

// Made on the device by kernels/weigh.cl, so a picture that moves on every frame costs the host
// next to nothing. Output j samples `curve` within `reach` of origin + j * step.
class SampledBlocks final : public BlockTable {
 public:
  struct Sampling {
    double origin;
    double step;
    int outputs;
    Range window;
    double reach;
    double radius;   // the distance that the curve's 1 stands for
    CurvePtr curve;  // null if every tap weighs the same
  };

  // `on_host` gives the same weights.
  SampledBlocks(Sampling sampling, std::function<Weights()> on_host);

  const Sampling& sampling() const { return sampling_; }
  size_t words() const;
  Weights weights() const override { return on_host_(); }
  void append_words(std::vector<uint32_t>& /*words*/) const override {}
  const SampledBlocks* sampled() const override { return this; }

 private:
  Sampling sampling_;
  std::function<Weights()> on_host_;
};

// For anything made of 32-bit scalars.
template <typename Item>
void append_as_words(std::vector<uint32_t>& words, std::span<const Item> items) {
  const size_t start = words.size();
  words.resize(start + items.size_bytes() / sizeof(uint32_t));
  std::memcpy(words.data() + start, items.data(), items.size_bytes());
}

}  // namespace clvideo

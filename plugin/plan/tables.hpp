// The constants that kernels read. Each keeps its meaning until a device needs its words.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "plan/error.hpp"
#include "plan/weights.hpp"

namespace clvideo {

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

 private:
  uint64_t id_;
};

constexpr int kBlockOutputs = 4;

// Weights in the blocks that kernels/tile.cl describes. The blocks' starts run one way, and every
// block's span lies in the weights' window.
class BlockTable final : public Table {
 public:
  explicit BlockTable(Weights weights);

  const Weights& weights() const { return weights_; }
  int outputs() const { return weights_.size(); }
  // Source samples in a block.
  int span() const { return span_; }
  // The largest step from one block's first sample to the next's.
  int advance() const { return advance_; }
  // The samples that a kernel loads to make these outputs.
  Range sources(Range outputs) const {
    invariant(!outputs.empty() && Range{0, this->outputs()}.contains(outputs),
              "a table has the outputs that are asked of it");
    const int one_end = starts_[outputs.begin / kBlockOutputs];
    const int other_end = starts_[(outputs.end - 1) / kBlockOutputs];
    return {std::min(one_end, other_end), std::max(one_end, other_end) + span_};
  }
  void append_words(std::vector<uint32_t>& words) const override;

 private:
  int output_at(size_t block, int lane) const;
  bool repeats_previous(size_t block) const;
  std::vector<uint32_t> serialise() const;

  Weights weights_;
  std::vector<int> starts_;
  int span_ = 0;
  int advance_ = 0;
  // Each lane asks for the words, and again whenever its buffer starts afresh.
  mutable std::once_flag serialised_;
  mutable std::vector<uint32_t> words_;
};
using BlocksPtr = std::shared_ptr<const BlockTable>;

// Weights as the fetches that kernels/blend.cl describes: two for each output.
class FetchTable final : public Table {
 public:
  struct Fetch {
    float coordinate;
    float weight;
  };

  // Null if an output needs more than two. With `pair_taps` a fetch blends two taps.
  static std::shared_ptr<const FetchTable> of(const Weights& weights, bool pair_taps);

  const std::vector<Fetch>& fetches() const { return fetches_; }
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

// A function on 0..1, sampled as kernels/mix.cl reads it: evenly in the `root`th root of its input.
class Curve final : public Table {
 public:
  Curve(const std::function<double(double)>& function, int root);

  const std::vector<float>& values() const { return values_; }
  void append_words(std::vector<uint32_t>& words) const override;

 private:
  std::vector<float> values_;
};
using CurvePtr = std::shared_ptr<const Curve>;

}  // namespace clvideo

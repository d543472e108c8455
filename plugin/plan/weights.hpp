// Filter weights along one axis, and the tables in which kernels read them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "plan/geometry.hpp"

namespace clvideo {

enum class Edge { repeat, mirror };

// For each output, the run of source samples that it sums. Runs lie in the window and sum to 1.
class Weights {
 public:
  Weights(Range window, Edge edge) : window_(window), edge_(edge) {}

  // Adds an output whose taps start at `first`, folding those past the window back into it.
  void append(int first, std::span<const double> taps);
  // Adds an output that samples `shape` at each distance within `radius` of `centre`.
  void append(double centre, double radius, const std::function<double(double)>& shape);
  void append_copy(int source);

  int size() const { return static_cast<int>(runs_.size()); }
  Range window() const { return window_; }
  Range sources(int output) const { return runs_[output].sources; }
  std::span<const float> taps(int output) const;

 private:
  struct Run {
    Range sources;
    size_t start;
  };

  int fold(int index) const;

  Range window_;
  Edge edge_;
  std::vector<Run> runs_;
  std::vector<float> taps_;
  std::vector<double> sampled_;
  std::vector<double> folded_;
};

// Constant words for kernels. The id tells a device whether it already holds them.
struct Table {
  Table();

  uint64_t id;
  std::vector<uint32_t> words;
  int outputs = 0;
  int span = 0;     // source samples in a block, or fetches for an output
  int advance = 0;  // the largest step from one block's first sample to the next's
};
using TablePtr = std::shared_ptr<const Table>;

constexpr int kBlockOutputs = 4;

// The layout that kernels/tile.cl describes.
TablePtr block_table(const Weights& weights);
// The source samples that a kernel loads to make these outputs from a block table.
Range sources_read(const Table& table, Range outputs);

// One block table that does what `first` and then `second` do.
TablePtr composed(const Table& first, const Table& second);

// The layout that kernels/blend.cl describes, or null if an output needs more than two fetches.
// With `pair_taps` a fetch blends two taps.
TablePtr fetch_table(const Weights& weights, bool pair_taps);
// Whether every pair of taps blends at a whole number of sixteenths, where samplers are exact.
bool pairs_at_sixteenths(const Weights& weights);

}  // namespace clvideo

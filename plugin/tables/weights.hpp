// Filter weights along one axis.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/geometry.hpp"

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
  // Adds the last output again, one source sample further on.
  void append_shifted();

  int size() const { return static_cast<int>(runs_.size()); }
  Range window() const { return window_; }
  Range sources(int output) const { return runs_[output].sources; }
  std::span<const float> taps(int output) const;

 private:
  struct Run {
    Range sources;
    uint32_t start;  // in taps_, where neighbours that are alike share theirs
  };

  int fold(int index) const;

  Range window_;
  Edge edge_;
  std::vector<Run> runs_;
  std::vector<float> taps_;
  std::vector<double> sampled_;
  std::vector<double> folded_;
};

// What `first` and then `second` do, in one step.
Weights composed(const Weights& first, const Weights& second);

}  // namespace clvideo

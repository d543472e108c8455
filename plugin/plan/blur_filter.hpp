// The blur methods, as one or more stages of weight tables over a whole layer.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "plan/layer.hpp"
#include "plan/tables.hpp"

namespace clvideo {

enum class BlurMethod { gaussian, box, pixelate, fill };

constexpr double kMaxSigma = 256;

struct Stage {
  BlocksPtr x;
  BlocksPtr y;
};

constexpr size_t kMaxStages = 4;

// Keeps the tables that it makes. They do not depend on where a region lies, and most stages of a
// wide Gaussian do not depend on sigma, so moving boxes and animations need few new ones.
class BlurFilters {
 public:
  // Valid until the next call.
  const std::vector<Stage>& stages(BlurMethod method, double sigma, const Layer& layer);
  Stage unchanged(const Layer& layer) { return {copy(layer.x.count), copy(layer.y.count)}; }

 private:
  enum class Kind { gaussian, regrid, box, cell_means, cell_spread };
  using Key = std::tuple<Kind, int, int, double, double>;

  std::vector<Stage> make_stages(BlurMethod method, double sigma, const Layer& layer);
  BlocksPtr cached(const Key& key, const std::function<Weights()>& make);
  BlocksPtr copy(int count);
  BlocksPtr gaussian(int count, double sigma, double tail);
  BlocksPtr regrid(int from, int to, double sigma);
  BlocksPtr box(int count, double sigma);
  std::vector<BlocksPtr> wide_gaussian(int count, double sigma, int reductions);
  std::vector<BlocksPtr> pixelate(const Grid& grid, double cell);

  std::map<Key, BlocksPtr> tables_;
  std::map<std::tuple<double, BlurMethod, int, Grid, Grid>, std::vector<Stage>> chains_;
  size_t bytes_held_ = 0;
};

}  // namespace clvideo

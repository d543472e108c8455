// The blur methods, as one or more stages of weight tables over a whole layer.
#pragma once

#include <bit>
#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "plan/layer.hpp"
#include "tables/tables.hpp"

namespace clvideo {

enum class BlurMethod { gaussian, box, pixelate, fill };

constexpr double kMaxSigma = 256;
// Variances add, so a wider Gaussian is done as: shrink, blur the small picture, enlarge.
constexpr double kWidestDirectSigma = 4;

// Two tables, or else a box down the columns, whose result is transposed.
struct Stage {
  const BlockTable* x = nullptr;
  const BlockTable* y = nullptr;
  std::optional<SlidingBox> box;

  // What makes this area of the result.
  Rect sources(const Rect& area) const {
    return box ? Rect{area.y, box->sources(area.x)} : Rect{x->sources(area.x), y->sources(area.y)};
  }
  bool operator==(const Stage&) const = default;
};

constexpr size_t kMaxStages = 4;

// Keeps the tables that it makes. They do not depend on where a region lies, and most stages of a
// wide Gaussian do not depend on sigma, so moving boxes and animations need few new ones.
class BlurFilters {
 public:
  // Comes first for each plan, which is to keep what it returns.
  std::shared_ptr<const void> begin_plan();
  // Past `widest_direct`, in samples, a Gaussian takes several stages.
  const std::vector<Stage>& stages(BlurMethod method, double sigma, const Layer& layer,
                                   double widest_direct = kWidestDirectSigma);
  Stage unchanged(Size size) { return {copy(size.width), copy(size.height)}; }

 private:
  enum class Kind { gaussian, regrid, box };
  using Key = std::tuple<Kind, int, int, double, double>;
  using ChainKey = std::tuple<double, BlurMethod, bool, int, Grid, Grid>;
  struct BySigmaAndWidth {
    size_t operator()(const ChainKey& key) const noexcept {
      return std::bit_cast<uint64_t>(std::get<0>(key) + std::get<4>(key).count);
    }
  };

  std::vector<Stage> make_stages(BlurMethod method, double sigma, const Layer& layer, bool is_wide);
  const BlockTable* keep(const Weights& weights);
  template <typename Make>
  const BlockTable* cached(const Key& key, const Make& make);
  const BlockTable* copy(int count);
  const BlockTable* gaussian(int count, double sigma, double tail);
  const BlockTable* regrid(int from, int to, double sigma);
  const BlockTable* box(int count, double sigma);
  std::vector<const BlockTable*> wide_gaussian(int count, double sigma, int reductions);
  std::vector<const BlockTable*> pixelate(const Grid& grid, int cell, int reductions);

  std::map<Key, const BlockTable*> tables_;
  std::unordered_map<ChainKey, std::vector<Stage>, BySigmaAndWidth> chains_;
  std::map<std::tuple<int, int, Grid>, std::vector<const BlockTable*>> cells_;
  std::shared_ptr<std::deque<StoredBlocks>> owner_ = std::make_shared<std::deque<StoredBlocks>>();
  size_t bytes_held_ = 0;
};

}  // namespace clvideo

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/geometry.hpp"

namespace clvideo {

// A k-d tree over the edges of boxes, so that a crowd is searched without comparing every pair.
// Boxes are known by their index in the list that it was made from.
class BoxTree {
 public:
  explicit BoxTree(std::span<const Box> boxes);

  // The one whose edges lie nearest to those of `box`, if any is left.
  std::optional<size_t> nearest(const Box& box) const;
  // Once for each box at most.
  void remove(size_t index);

 private:
  using Edges = std::array<double, 4>;
  // The middle node of a range is the root of that range's tree.
  struct Node {
    Edges edges;
    size_t index;
    Edges least{};  // in its tree
    Edges most{};
    size_t left = 0;  // how many in its tree have not been removed
    bool is_removed = false;
  };
  struct Best {
    std::optional<size_t> index;
    double distance;
  };

  void build(size_t begin, size_t end);
  double least_distance(size_t begin, size_t end, const Edges& to) const;
  void search(size_t begin, size_t end, const Edges& to, Best& best) const;

  std::vector<Node> nodes_;
  std::vector<size_t> places_;  // of each box among the nodes
};

}  // namespace clvideo

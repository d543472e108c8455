#include "tracking/box_tree.hpp"

#include <limits>

namespace clvideo {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();

std::array<double, 4> edges_of(const Box& box) {
  return {box.x, box.y, box.right(), box.bottom()};
}

// Squared, from a point to a range on each axis.
double distance_between(const std::array<double, 4>& point, const std::array<double, 4>& least,
                        const std::array<double, 4>& most) {
  double sum = 0;
  for (size_t axis = 0; axis < point.size(); ++axis) {
    const double gap = std::max({least[axis] - point[axis], point[axis] - most[axis], 0.0});
    sum += gap * gap;
  }
  return sum;
}

}  // namespace

BoxTree::BoxTree(std::span<const Box> boxes) : places_(boxes.size()) {
  nodes_.reserve(boxes.size());
  for (const Box& box : boxes) nodes_.push_back({edges_of(box), nodes_.size()});
  build(0, nodes_.size());
}

void BoxTree::build(size_t begin, size_t end) {
  if (begin == end) return;
  const std::span all = std::span(nodes_).subspan(begin, end - begin);
  Edges least = all.front().edges;
  Edges most = least;
  size_t widest = 0;
  for (size_t axis = 0; axis < least.size(); ++axis) {
    for (const Node& node : all) {
      least[axis] = std::min(least[axis], node.edges[axis]);
      most[axis] = std::max(most[axis], node.edges[axis]);
    }
    if (most[axis] - least[axis] > most[widest] - least[widest]) widest = axis;
  }
  const auto root = all.begin() + std::ssize(all) / 2;
  std::ranges::nth_element(all, root, {}, [&](const Node& node) { return node.edges[widest]; });
  *root = {root->edges, root->index, least, most, all.size()};
  const size_t middle = (begin + end) / 2;
  places_[root->index] = middle;
  build(begin, middle);
  build(middle + 1, end);
}

void BoxTree::remove(size_t index) {
  const size_t place = places_[index];
  nodes_[place].is_removed = true;
  for (size_t begin = 0, end = nodes_.size(); begin < end;) {
    const size_t middle = (begin + end) / 2;
    --nodes_[middle].left;
    if (place <= middle) end = middle;
    if (place >= middle) begin = middle + 1;
  }
}

std::optional<size_t> BoxTree::nearest(const Box& box) const {
  Best best{std::nullopt, kEndless};
  if (!nodes_.empty()) search(0, nodes_.size(), edges_of(box), best);
  return best.index;
}

double BoxTree::least_distance(size_t begin, size_t end, const Edges& to) const {
  if (begin == end) return kEndless;
  const Node& root = nodes_[(begin + end) / 2];
  return root.left > 0 ? distance_between(to, root.least, root.most) : kEndless;
}

void BoxTree::search(size_t begin, size_t end, const Edges& to, Best& best) const {
  const size_t middle = (begin + end) / 2;
  const Node& root = nodes_[middle];
  const double distance = distance_between(to, root.edges, root.edges);
  if (!root.is_removed && distance < best.distance) best = {root.index, distance};
  const double before = least_distance(begin, middle, to);
  const double after = least_distance(middle + 1, end, to);
  if (before <= after && before < best.distance) search(begin, middle, to, best);
  if (after < best.distance) search(middle + 1, end, to, best);
  if (before > after && before < best.distance) search(begin, middle, to, best);
}

}  // namespace clvideo

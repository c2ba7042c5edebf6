// A cover tree whose leaves hold many rows, so that the distance tiles can scan them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/kernel_space.hpp"
#include "runtime/run.hpp"

namespace swarmsvm {

/// Each inner node has a scale s, and keeps these invariants, in float32 distances:
///
///     nesting     its first child has its point
///     separation  its children's points are at least s apart
///     covering    each row is within 2s of its child's point, unless the node has kMaxChildren
///     nearness    no row is nearer to one of the first `rivals` children than to its own
///
/// A scale follows from the node's rows and not from its depth, and only siblings are separated.
class CoverTree {
 public:
  static constexpr std::size_t kMaxChildren = 64;

  /// Lengths are squared, and in the units of the space.
  struct Node {
    Index point = 0;
    /// Its rows are this run of rows().
    Index first_row = 0;
    Index row_count = 0;
    /// To the farthest of them.
    float radius = 0;
    /// Its children are this run of nodes(); a leaf has none.
    Index first_child = 0;
    Index child_count = 0;
    Index rivals = 0;
    float scale = 0;
    std::size_t first_gap = 0;
  };

  /// The space holds distances.
  CoverTree(const KernelSpace& space, Run& run);

  /// The root comes first.
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] std::span<const Index> rows() const { return rows_; }

  /// The squared distance between two children of a node, of which the second is a rival.
  [[nodiscard]] float gap(const Node& node, std::size_t child, std::size_t rival) const {
    return gaps_[node.first_gap + child * node.rivals + rival];
  }

  /// Every row once: the nodes' points by the octave of the scale at which they appear, and then
  /// the rest. Each level is shuffled, so that rows in turn lie far apart.
  [[nodiscard]] std::vector<Index> coarse_to_fine() const;

 private:
  std::vector<Node> nodes_;
  std::vector<Index> rows_;
  std::vector<float> gaps_;
};

}  // namespace swarmsvm

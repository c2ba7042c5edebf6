#include "neighbors/cover_tree.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <map>

#include "compute/dispatch.hpp"
#include "data/row_lists.hpp"
#include "kernels/packed_columns.hpp"
#include "runtime/random.hpp"

namespace swarmsvm {
namespace {

using Node = CoverTree::Node;

constexpr float kFar = std::numeric_limits<float>::infinity();
constexpr std::size_t kLeafRows = 320;
constexpr std::size_t kRowsPerChild = 96;
/// Children are added this many at a time, from a sample of the rows that is this many times
/// larger.
constexpr std::size_t kRound = 16;
constexpr std::size_t kSamplePerChild = 6;
/// After this many splits in a row that leave nearly all rows together, a node stays a leaf.
constexpr int kMaxIdleSplits = 4;

struct Split {
  std::vector<Node> children;
  std::vector<float> gaps;
  std::size_t rivals = 0;
  float scale = 0;
};

/// One thread's workspace.
class Splitter {
 public:
  explicit Splitter(const KernelSpace& space) : space_(space), points_(space.points<float>()) {}

  /// Reorders the node's rows by child.
  Split split(const Node& node, std::span<Index> rows, Run& run) {
    rows_ = rows;
    centers_.assign(1, node.point);
    nearest_.assign(rows.size(), {kFar, 0});
    open_ = all_indices(rows.size());
    Split result;
    result.scale = add_centers(std::clamp<std::size_t>(rows.size() / kRowsPerChild, 4, kRound), 0);
    if (centers_.size() == 1) return result;
    result.rivals = centers_.size();
    for (std::size_t first = 0; first < centers_.size();) {
      compare(first, run);
      std::erase_if(open_, [&](Index i) { return nearest_[i].square <= 4 * result.scale; });
      first = centers_.size();
      if (!open_.empty())
        add_centers(std::min(first + kRound, CoverTree::kMaxChildren), result.scale);
    }
    packed_.assign(space_, points_, std::span(centers_).first(result.rivals));
    visit(
        centers_.size(), result.rivals, [&](std::size_t c) { return centers_[c]; },
        [&](std::size_t /*c*/, const float* squares) {
          result.gaps.insert(result.gaps.end(), squares, squares + result.rivals);
        });
    result.children = partition(node);
    return result;
  }

 private:
  struct Nearest {
    float square;
    Index child;
  };

  /// Calls use(k, the distances of point(k) to the packed columns) for each k below `count`.
  template <class Point, class Use>
  void visit(std::size_t count, std::size_t columns, Point point, Use use) const {
    constexpr std::size_t group = PackedColumns<float>::kMaxRows;
    constexpr std::size_t width = compute::padded(kRound * kSamplePerChild);
    alignas(64) std::array<float, group * width> values;  // NOLINT(*-member-init): written first
    std::array<float*, group> out{};
    std::array<Index, group> sources{};
    for (std::size_t r = 0; r < group; ++r) out[r] = &values[r * compute::padded(columns)];
    for (std::size_t first = 0; first < count; first += group) {
      const std::size_t size = std::min(group, count - first);
      for (std::size_t r = 0; r < size; ++r) sources[r] = point(first + r);
      packed_.fill(points_, std::span(sources).first(size), 0, columns, out.data());
      for (std::size_t r = 0; r < size; ++r) use(first + r, out[r]);
    }
  }

  /// Adds the farthest of a sample of the open rows, again and again, while that is farther than
  /// `least`. Returns the last such distance.
  float add_centers(std::size_t total, float least) {
    const std::size_t size = std::min(open_.size(), kSamplePerChild * std::min(total, kRound));
    std::vector<Index> sample(size);
    std::vector<float> squares(size);
    for (std::size_t s = 0; s < size; ++s) {
      const Index i = open_[s * open_.size() / size];
      sample[s] = rows_[i];
      squares[s] = nearest_[i].square;
    }
    packed_.assign(space_, points_, sample);
    float last = 0;
    while (centers_.size() < total) {
      visit(
          1, size, [&](std::size_t /*k*/) { return centers_.back(); },
          [&](std::size_t /*k*/, const float* found) {
            for (std::size_t s = 0; s < size; ++s) {
              squares[s] = sample[s] == centers_.back() ? 0 : std::min(squares[s], found[s]);
            }
          });
      const auto farthest = std::ranges::max_element(squares);
      if (!(*farthest > least)) break;
      last = *farthest;
      centers_.push_back(sample[static_cast<std::size_t>(farthest - squares.begin())]);
    }
    return last;
  }

  /// Compares the open rows with the centres from `first` on.
  void compare(std::size_t first, Run& run) {
    const auto centers = std::span(centers_).subspan(first);
    packed_.assign(space_, points_, centers);
    const std::size_t chunk = space_.cost() > 100 ? 256 : 2048;
    run.parallel_for((open_.size() + chunk - 1) / chunk, [&](std::size_t item,
                                                             std::size_t /*worker*/) {
      const Index* const open = &open_[item * chunk];
      visit(
          std::min(chunk, open_.size() - item * chunk), centers.size(),
          [&](std::size_t k) { return rows_[open[k]]; },
          [&](std::size_t k, const float* squares) {
            Nearest best = nearest_[open[k]];
            for (Index c = 0; c < centers.size(); ++c) {
              best.child = squares[c] < best.square ? static_cast<Index>(first) + c : best.child;
              best.square = std::min(best.square, squares[c]);
            }
            nearest_[open[k]] = best;
          });
    });
    // Rounding must not take a centre from its own child. The rows ascend.
    for (auto c = static_cast<Index>(first); c < centers_.size(); ++c) {
      nearest_[static_cast<std::size_t>(std::ranges::lower_bound(rows_, centers_[c]) -
                                        rows_.begin())] = {0, c};
    }
  }

  std::vector<Node> partition(const Node& node) {
    std::vector<Node> children(centers_.size());
    for (const auto [square, child] : nearest_) {
      ++children[child].row_count;
      children[child].radius = std::max(children[child].radius, square);
    }
    std::vector<Index> next(children.size());
    for (Index c = 0, start = 0; c < children.size(); start += children[c++].row_count) {
      children[c].point = centers_[c];
      children[c].first_row = node.first_row + start;
      next[c] = start;
    }
    open_.assign(rows_.begin(), rows_.end());
    for (std::size_t i = 0; i < open_.size(); ++i) rows_[next[nearest_[i].child]++] = open_[i];
    return children;
  }

  const KernelSpace& space_;
  const Points<float>& points_;
  std::span<Index> rows_;
  std::vector<Index> centers_;
  std::vector<Nearest> nearest_;  ///< By position in rows_.
  std::vector<Index> open_;       ///< The positions that no centre covers yet.
  PackedColumns<float> packed_;
};

struct Pending {
  std::size_t node;
  int idle_splits;
};

}  // namespace

CoverTree::CoverTree(const KernelSpace& space, Run& run)
    : nodes_{{.row_count = static_cast<Index>(space.size()), .radius = kFar}},
      rows_(all_indices(space.size())) {
  std::vector<Splitter> splitters;
  splitters.reserve(run.threads());
  for (std::size_t t = 0; t < run.threads(); ++t) splitters.emplace_back(space);
  const auto rows_in = [&](const Pending& pending) { return nodes_[pending.node].row_count; };
  std::vector<Pending> level(space.size() > kLeafRows ? 1 : 0);
  while (!level.empty()) {
    std::vector<Split> splits(level.size());
    const auto split = [&](std::size_t p, std::size_t worker) {
      const Node& node = nodes_[level[p].node];
      splits[p] = splitters[worker].split(
          node, std::span(rows_).subspan(node.first_row, node.row_count), run);
    };
    // A node that would keep the other threads waiting gets them all.
    std::size_t large = 0;
    while (large < level.size() && 2 * run.threads() * rows_in(level[large]) > space.size())
      split(large++, 0);
    run.parallel_for(level.size() - large,
                     [&](std::size_t p, std::size_t worker) { split(large + p, worker); });

    std::vector<Pending> next;
    for (std::size_t p = 0; p < level.size(); ++p) {
      const auto& [children, gaps, rivals, scale] = splits[p];
      Node& node = nodes_[level[p].node];
      node.first_child = static_cast<Index>(nodes_.size());
      node.child_count = static_cast<Index>(children.size());
      node.rivals = static_cast<Index>(rivals);
      node.scale = scale;
      node.first_gap = gaps_.size();
      gaps_.insert(gaps_.end(), gaps.begin(), gaps.end());
      for (const Node& child : children) {
        const int idle = child.row_count > 0.9 * rows_in(level[p]) ? level[p].idle_splits + 1 : 0;
        if (child.row_count > kLeafRows && idle < kMaxIdleSplits)
          next.push_back({nodes_.size(), idle});
        nodes_.push_back(child);
      }
    }
    std::ranges::stable_sort(next, std::greater{}, rows_in);
    level = std::move(next);
  }
}

std::vector<Index> CoverTree::coarse_to_fine() const {
  std::map<int, std::vector<Index>, std::greater<>> levels;
  std::vector<bool> is_listed(rows_.size());
  is_listed[0] = true;
  for (const Node& node : nodes_) {
    for (std::size_t c = 1; c < node.child_count; ++c) {
      const Index point = nodes_[node.first_child + c].point;
      levels[std::ilogb(std::sqrt(node.scale))].push_back(point);
      is_listed[point] = true;
    }
  }
  std::vector<Index>& finest = levels[std::numeric_limits<int>::min()];
  for (Index row = 0; row < rows_.size(); ++row) {
    if (!is_listed[row]) finest.push_back(row);
  }
  std::vector<Index> order = {0};
  Random random(0);
  for (auto& [octave, points] : levels) {
    random.shuffle(points);
    order.insert(order.end(), points.begin(), points.end());
  }
  return order;
}

}  // namespace swarmsvm

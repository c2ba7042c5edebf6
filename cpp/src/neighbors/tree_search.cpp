// Euclidean neighbours. Float32 tiles make a shortlist, through the tree where that prunes and else
// in whole batches, and float64 distances decide.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "data/eigen_views.hpp"
#include "data/rows.hpp"
#include "kernels/packed_columns.hpp"
#include "neighbors/cover_tree.hpp"
#include "neighbors/neighbors.hpp"
#include "neighbors/shortlist.hpp"

namespace swarmsvm {
namespace {

using Node = CoverTree::Node;

/// Rows are packed in segments, which threads can fill side by side.
constexpr std::size_t kSegment = 8192;
/// The most queries that share a scan, and the most that one call of the tiles takes.
constexpr std::size_t kBatch = 128;
constexpr std::size_t kGroup = 8;
/// A node costs about as much as this many rows.
constexpr std::size_t kNodeCost = 100;
/// A row costs this many times more through the tree than in a batch.
constexpr std::size_t kTreeSlowdown = 4;

class TreeSearch final : public Neighbors {
 public:
  TreeSearch(const DataView& points, Run& run)
      : tree_((space_.assign_distances(points), space_), run),
        segments_((points.rows() + kSegment - 1) / kSegment) {
    std::vector<Index> node_points;
    for (const Node& node : tree_.nodes()) node_points.push_back(node.point);
    const Points<float>& converted = space_.points<float>();
    packed_nodes_.assign(space_, converted, node_points);
    run.parallel_for(segments_.size(), [&](std::size_t s, std::size_t /*worker*/) {
      const auto rest = tree_.rows().subspan(s * kSegment);
      segments_[s].assign(space_, converted, rest.first(std::min(kSegment, rest.size())));
    });
  }

  [[nodiscard]] std::vector<Index> find(const DataView& x, std::span<const Index> rows,
                                        std::size_t count, Run& run) const override {
    std::vector<Index> found(rows.size() * count);
    const std::size_t pieces = run.threads() * (rows.size() > 64 ? 4 : 1);
    const std::size_t batch = std::min((rows.size() + pieces - 1) / pieces, kBatch);
    if (batch == 0) return found;
    std::vector<Searcher> searchers(std::min(run.threads(), rows.size()));
    run.parallel_for((rows.size() + batch - 1) / batch, [&](std::size_t item, std::size_t worker) {
      const auto own = rows.subspan(item * batch, std::min(batch, rows.size() - item * batch));
      searchers[worker].find(
          *this, x, own, std::span(found).subspan(item * batch * count, own.size() * count), run);
    });
    return found;
  }

  [[nodiscard]] std::vector<Index> coarse_to_fine(Run& /*run*/) const override {
    return tree_.coarse_to_fine();
  }

  [[nodiscard]] std::span<const Index> by_place() const override { return tree_.rows(); }

 private:
  /// One thread's workspace.
  class Searcher {
   public:
    void find(const TreeSearch& index, const DataView& x, std::span<const Index> rows,
              std::span<Index> out, Run& run);

   private:
    [[nodiscard]] DistanceError error_of(Index query) const;
    [[nodiscard]] bool descend(Index query, std::size_t budget);
    void open(const Node& node, double bound, Index query);
    void scan(std::span<const Index> queries, std::size_t first, std::size_t end);

    const TreeSearch* index_ = nullptr;
    Points<float> queries_;
    std::vector<Shortlist<float>> lists_;
    /// Nodes to visit, each with a bound on its squared distance; the lowest on top.
    std::vector<std::pair<float, Index>> heap_;
    std::size_t width_ = 0;
    Buffer<float> squares_;
  };

  CoverTree tree_;
  bool has_binary_points_ = space_.points<float>().is_binary();
  PackedColumns<float> packed_nodes_;
  std::vector<PackedColumns<float>> segments_;  ///< Of the tree's rows.
};

/// Coordinates are rounded in proportion to their size, sums to their terms, and what comes from
/// |x|^2 + |z|^2 - 2x'z to the lengths, of which |z| is at most |x| + the distance.
DistanceError TreeSearch::Searcher::error_of(Index query) const {
  const Layout& layout = index_->space_.layout();
  const bool has_square = layout.has_sparse_part() || layout.expands_distances;
  const double listed = has_square ? queries_.square(query) : 0;
  const double square =
      listed + as_array(std::span(queries_.dense(query), layout.dense)).square().sum();
  if (!(square < 1e30)) return {.absolute = std::numeric_limits<double>::infinity()};
  constexpr double epsilon = std::numeric_limits<float>::epsilon();
  const double rounding =
      2 * epsilon * static_cast<double>(layout.dense + queries_.terms(query) + 8);
  // Equal indicators cancel exactly, and unequal ones leave a distance of their own size.
  const bool cancels =
      layout.expands_distances || !queries_.is_binary() || !index_->has_binary_points_;
  return {.absolute = (cancels ? rounding * listed : 0) + 8 * epsilon * epsilon * square + 1e-35,
          .root = 4 * epsilon * std::sqrt(square),
          .relative = 2 * rounding};
}

/// Offers the tree's rows from `first` to `end`.
void TreeSearch::Searcher::scan(std::span<const Index> queries, std::size_t first,
                                std::size_t end) {
  std::array<float*, kGroup> out{};
  for (std::size_t q = 0; q < kGroup; ++q)
    out[q] = squares_.data() + q * (width_ + compute::kPanel);
  while (first < end) {
    const std::size_t start = first / compute::kPadding * compute::kPadding;
    const std::size_t stop = std::min({end, start + width_, (start / kSegment + 1) * kSegment});
    const auto points = index_->tree_.rows().subspan(first, stop - first);
    for (std::size_t g = 0; g < queries.size(); g += kGroup) {
      const auto group = queries.subspan(g, std::min(kGroup, queries.size() - g));
      index_->segments_[start / kSegment].fill(queries_, group, start % kSegment, stop - start,
                                               out.data());
      for (std::size_t q = 0; q < group.size(); ++q)
        lists_[group[q]].offer(out[q] + (first - start), points);
    }
    first = stop;
  }
}

/// A child's rows lie within its radius, and on its side of the plane midway to any rival.
void TreeSearch::Searcher::open(const Node& node, double bound, Index query) {
  const CoverTree& tree = index_->tree_;
  const std::size_t skipped = node.first_child % compute::kPadding;
  float* squares = squares_.data();
  index_->packed_nodes_.fill(queries_, {&query, 1}, node.first_child - skipped,
                             skipped + node.child_count, &squares);
  squares += skipped;
  const auto rival =
      static_cast<std::size_t>(std::min_element(squares, squares + node.rivals) - squares);
  const Shortlist<float>& list = lists_[query];
  for (Index c = 0; c < node.child_count; ++c) {
    const double radius = tree.nodes()[node.first_child + c].radius;
    const double error = 4 * list.error().at(squares[c] + radius);
    const double lead = std::max(0.0, squares[c] - squares[rival] - 4 * error);
    const double to_plane = lead * lead / (4 * (tree.gap(node, c, rival) + error));
    if (to_plane > list.limit()) continue;
    const double to_ball =
        std::max(0.0, std::sqrt(std::max(0.0, squares[c] - error)) - std::sqrt(radius + error));
    const double least = std::max({bound, to_plane, to_ball * to_ball});
    if (least > list.limit()) continue;
    heap_.emplace_back(static_cast<float>(least), node.first_child + c);
    std::ranges::push_heap(heap_, std::greater{});
  }
}

/// Returns false if that took more than `budget` rows' worth of work.
bool TreeSearch::Searcher::descend(Index query, std::size_t budget) {
  heap_.assign(1, {0.0F, 0});
  for (std::size_t work = 0; !heap_.empty() && !(heap_[0].first > lists_[query].limit());) {
    std::ranges::pop_heap(heap_, std::greater{});
    const auto [bound, position] = heap_.back();
    heap_.pop_back();
    const Node& node = index_->tree_.nodes()[position];
    work += node.child_count > 0 ? kNodeCost : node.row_count + compute::kPadding;
    if (work > budget) return false;
    if (node.child_count > 0) {
      open(node, bound, query);
    } else {
      scan({&query, 1}, node.first_row, node.first_row + node.row_count);
    }
  }
  return true;
}

void TreeSearch::Searcher::find(const TreeSearch& index, const DataView& x,
                                std::span<const Index> rows, std::span<Index> out, Run& run) {
  index_ = &index;
  const KernelSpace& space = index.space_;
  const std::size_t count = out.size() / rows.size();
  width_ =
      std::max<std::size_t>(PackedColumns<float>::good_width(space), 2 * CoverTree::kMaxChildren);
  squares_.reserve(kGroup * (width_ + compute::kPanel));
  queries_.assign(space.layout(), x, rows);
  lists_.resize(std::max(lists_.size(), rows.size()));
  std::vector<Index> for_batch;
  for (Index q = 0; q < rows.size(); ++q) {
    run.poll();
    lists_[q].reset(count, error_of(q));
    const bool tree_has_failed = 2 * for_batch.size() > q + 1;
    const std::size_t budget = space.size() / (rows.size() > 1 ? kTreeSlowdown : 1);
    if (!tree_has_failed && descend(q, budget)) continue;
    lists_[q].reset(count, lists_[q].error());
    for_batch.push_back(q);
  }
  const std::size_t step = 4 * width_;
  for (std::size_t first = 0; first < space.size() && !for_batch.empty(); first += step) {
    run.poll();
    scan(for_batch, first, std::min(first + step, space.size()));
  }
  for (std::size_t q = 0; q < rows.size(); ++q) {
    lists_[q].finish(out.subspan(q * count, count), [&](float /*square*/, Index point) {
      return squared_distance(x.row(rows[q]), space.data().row(point));
    });
  }
}

}  // namespace

std::unique_ptr<Neighbors> Neighbors::make(const DataView& points, const Kernel& kernel, Run& run) {
  if (is_euclidean(kernel)) return std::make_unique<TreeSearch>(points, run);
  return make_kernel_scan(points, kernel);
}

}  // namespace swarmsvm

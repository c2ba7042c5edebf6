#include "models/falk/sites.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "data/distinct_rows.hpp"
#include "data/row_lists.hpp"
#include "models/svm_options.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm::falk {
namespace {

constexpr Index kNone = std::numeric_limits<Index>::max();

/// The system clears each new page, which takes longer than copying into it: so threads share that.
void reserve_pages(std::vector<double>& values, std::size_t size, Run& run) {
  reserve_huge(values, size);
  constexpr std::size_t page = 4096 / sizeof(double);
  constexpr std::size_t step = 4 * kHugePage / sizeof(double);
  run.parallel_for(size / step,
                   [&, start = values.data()](std::size_t item, std::size_t /*worker*/) {
                     for (std::size_t i = 0; i < step; i += page) start[item * step + i] = 0;
                   });
}

}  // namespace

void check_options(const FalkOptions& options, std::size_t classes) {
  swarmsvm::check_options(options.svm, classes);
  require(options.svm.kernel.type != KernelType::precomputed,
          "A local SVM takes no precomputed kernel.");
  require(options.neighbors >= 1, "n_neighbors must be 1 or more; got 0.");
  require_between("gamma_quantile", options.gamma_quantile, 0, 1);
  require_between("balance", options.balance, 0, 10);
}

Sites::Sites(const DataView& x, const Classes& classes, Run& run)
    : features(x.columns()), class_count(classes.rows.size()) {
  DistinctRows distinct;
  distinct.assign(x, std::vector<Index>(x.rows()));
  std::vector<Index> point_of_group(distinct.first_rows().size(), kNone);
  for (Index row = 0; row < x.rows(); ++row) {
    Index& point = point_of_group[distinct.of_row(row)];
    if (classes.costs[row] == 0 || point != kNone) continue;
    point = static_cast<Index>(first_rows.size());
    first_rows.push_back(row);
  }
  if (!x.is_sparse()) reserve_pages(points.values, size() * features, run);
  points.assign(x, first_rows);

  // Calls use(label, row, point, whether the row is the first of its class there).
  const auto visit = [&](auto use) {
    std::vector<Index> last_label(size(), kNone);
    for (Index label = 0; label < class_count; ++label) {
      for (const Index row : classes.rows[label]) {
        if (classes.costs[row] == 0) continue;
        const Index point = point_of_group[distinct.of_row(row)];
        use(label, row, point, std::exchange(last_label[point], label) != label);
      }
    }
  };
  entry_starts.assign(size() + 2, 0);
  visit([&](Index, Index, Index point, bool is_first) {
    entry_starts[point + 2] += is_first ? 1 : 0;
  });
  // A counting sort, after which entry p + 1 has moved from the start of point p to its end.
  std::partial_sum(entry_starts.begin(), entry_starts.end(), entry_starts.begin());
  entries.resize(entry_starts.back());
  visit([&](Index label, Index row, Index point, bool is_first) {
    entry_starts[point + 1] += is_first ? 1 : 0;
    Entry& entry = entries[entry_starts[point + 1] - 1];
    entry = {label, entry.rows + 1, entry.cost + classes.costs[row]};
    ++rows;
  });
}

std::size_t Sites::rows_at(Index point) const {
  if (rows == size()) return 1;
  std::size_t count = 0;
  for (const Entry& entry : at(point)) count += entry.rows;
  return count;
}

std::span<const Index> Sites::leading(std::span<const Index> list, std::size_t count) const {
  std::size_t length = 0;
  for (std::size_t sum = 0; sum < count && length < list.size(); ++length)
    sum += rows_at(list[length]);
  return list.first(length);
}

Cover::Cover(const Sites& sites, const Neighbors* index, std::size_t neighbors, Run& run)
    : home_of_point(sites.size()) {
  if (neighbors >= sites.rows) {
    neighborhoods = {all_indices(sites.size())};
    return;
  }
  const std::size_t count = std::min(neighbors, sites.size());
  const std::size_t inner = std::max<std::size_t>(neighbors / 2, 1);
  // Candidates are searched together, and count only if those before them left them uncovered.
  const std::size_t batch =
      std::clamp<std::size_t>(sites.rows / (12 * inner), 2 * run.threads(), 256 * run.threads());
  std::vector<Index> ranks(sites.size(), kNone);
  const auto add = [&](Index center, std::span<Index> found) {
    // Another point is as near only if it differs by a sign of zero, or the kernel is no metric.
    const auto own = std::ranges::find(found.first(count - 1), center);
    *own = center;
    std::rotate(found.begin(), own, own + 1);
    Index rank = 0;
    for (const Index point : sites.leading(found, inner)) {
      if (rank < ranks[point]) home_of_point[point] = static_cast<Index>(neighborhoods.size());
      ranks[point] = std::min(ranks[point], rank);
      rank += static_cast<Index>(sites.rows_at(point));
    }
    const auto list = sites.leading(found, neighbors);
    neighborhoods.emplace_back(list.begin(), list.end());
  };
  const std::vector<Index> order = index->coarse_to_fine(run);
  for (auto next = order.begin(); next != order.end();) {
    std::vector<Index> candidates;
    for (; next != order.end() && candidates.size() < batch; ++next) {
      if (ranks[*next] == kNone) candidates.push_back(*next);
    }
    std::vector<Index> found = index->find(sites.view(), candidates, count, run);
    for (std::size_t c = 0; c < candidates.size(); ++c) {
      if (ranks[candidates[c]] == kNone)
        add(candidates[c], std::span(found).subspan(c * count, count));
    }
  }
}

std::vector<Index> Cover::centers() const {
  std::vector<Index> points;
  points.reserve(neighborhoods.size());
  for (const auto& list : neighborhoods) points.push_back(list[0]);
  return points;
}

double Cover::bytes() const {
  std::size_t count = home_of_point.size();
  for (const auto& list : neighborhoods) count += list.size() + 10;
  return static_cast<double>(count * sizeof(Index));
}

}  // namespace swarmsvm::falk

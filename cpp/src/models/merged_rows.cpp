#include "models/merged_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "data/distinct_rows.hpp"

namespace swarmsvm {

MergedRows::MergedRows(const DataView& x, const TrainingSet& given)
    : given_(&given), merged_(given), next_(x.rows()) {
  std::vector<Index> labels =
      given.targets.empty() ? std::vector<Index>(x.rows()) : label_targets(given.targets);
  for (Index c = 1; c < given.rows_of_class.size(); ++c) {
    for (const Index row : given.rows_of_class[c]) labels[row] = c;
  }
  DistinctRows distinct;
  distinct.assign(x, labels);
  constexpr Index none = std::numeric_limits<Index>::max();
  std::vector<Index> first(distinct.first_rows().size(), none);
  std::vector<Index> last(first.size());
  for (std::size_t c = 0; c < given.rows_of_class.size(); ++c) {
    merged_.rows_of_class[c].clear();
    for (const Index row : given.rows_of_class[c]) {
      const Index group = distinct.of_row(row);
      if (first[group] == none) {
        merged_.rows_of_class[c].push_back(first[group] = row);
      } else {
        merged_.costs[first[group]] += given.costs[row];
        next_[last[group]] = row;
      }
      last[group] = row;
    }
  }
}

void MergedRows::spread(MachineFit& fit) const {
  const RowWeights merged = std::exchange(fit.machine.terms, {});
  for (std::size_t j = 0; j < merged.rows.size(); ++j) {
    const double weight = merged.weights[j];
    // What rounding in the summed cost may leave over, or short of a bound.
    const double hair = 1e-13 * std::abs(weight);
    Index row = merged.rows[j];
    if (next_[row] == 0) {
      fit.machine.terms.add(row, weight);
      continue;
    }
    double left = std::abs(weight);
    do {
      const double bound = fit.bound_per_cost * given_->costs[row];
      const double share = left > bound - hair ? bound : left;
      fit.machine.terms.add(row, std::copysign(share, weight));
      left -= share;
      row = next_[row];
    } while (row != 0 && left > hair);
  }
}

}  // namespace swarmsvm

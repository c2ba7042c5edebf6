#include "swarmsvm/weight_share.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "data/eigen_views.hpp"
#include "data/row_lists.hpp"
#include "data/validation.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {

std::vector<double> weight_scores(const DataView& weights) {
  check_training_rows(weights, {});
  std::vector<double> scores(weights.columns());
  for (std::size_t i = 0; i < weights.rows(); ++i) {
    const DataView::Row row = weights.row(i);
    const double length = std::sqrt(as_array(row.values).square().sum());
    for (std::size_t k = 0; k < row.values.size() && length > 0; ++k)
      scores[row.column(k)] += std::abs(row.values[k]) / length;
  }
  return scores;
}

std::vector<Index> features_with_share(std::span<const double> scores, double threshold) {
  require(threshold > 0 && threshold <= 1, "threshold must be above 0 and at most 1; got ",
          threshold, ".");
  require(as_array(scores).allFinite() && (as_array(scores) >= 0).all(),
          "The scores must be finite and not negative.");
  std::vector<Index> order = all_indices(scores.size());
  // The allowance is for rounding, where a prefix holds exactly the share.
  double missing = threshold * as_array(scores).sum() * (1 - 1e-12);
  if (threshold == 1 || missing == 0) return order;
  std::ranges::stable_sort(order, std::greater{}, [&](Index j) { return scores[j]; });
  std::size_t count = 0;
  while (missing > 0 && count < order.size()) missing -= scores[order[count++]];
  order.resize(count);
  std::ranges::sort(order);
  return order;
}

}  // namespace swarmsvm

#include "search/fold_plan.hpp"

#include <algorithm>
#include <functional>

#include "kernels/kernel_space.hpp"

namespace swarmsvm {
namespace {

/// The variance of all the chosen values together: within the columns, plus between them.
double pooled_variance(std::span<const FittedColumn> columns, const Mask& mask) {
  double count = 0;
  double mean = 0;
  double squares = 0;
  for (const FittedColumn& column : columns) {
    if (mask[column.output.source] == 0) continue;
    const double deviation = column.mean - mean;
    mean += deviation / ++count;
    squares += column.variance + deviation * (column.mean - mean);
  }
  return count > 0 ? squares / count : 0;
}

}  // namespace

FoldColumns fit_fold_columns(const SearchData& data, Run& run) {
  FoldColumns fitted(data.folds.size());
  run.parallel_for(fitted.size(), [&](std::size_t fold, std::size_t /*worker*/) {
    fitted[fold] =
        fit_columns(data.x, data.preprocessing, data.folds[fold].train, data.fit_weights, run);
  });
  return fitted;
}

std::size_t widest_fold(const FoldColumns& fitted) {
  return std::ranges::max_element(fitted, {}, std::ranges::size)->size();
}

std::vector<FoldGroup> group_folds(const FoldColumns& fitted, std::span<const Index> order,
                                   const Candidate& candidate, const Kernel& kernel) {
  // A linear kernel has no gamma to tell folds apart.
  const bool needs_variance =
      kernel.gamma_rule == GammaRule::scale && kernel.type != KernelType::linear;
  std::vector<FoldGroup> groups;
  std::vector<OutputColumn> columns;
  for (const Index fold : order) {
    const Mask& mask = candidate.mask_of(fold);
    columns.clear();
    for (const FittedColumn& column : fitted[fold]) {
      if (mask[column.output.source] != 0) columns.push_back(column.output);
    }
    const double variance = needs_variance ? pooled_variance(fitted[fold], mask) : 0;
    const Kernel resolved = resolve_gamma(kernel, columns.size(), variance);
    auto group = std::ranges::find_if(
        groups, [&](const FoldGroup& g) { return g.kernel == resolved && g.columns == columns; });
    if (group == groups.end()) group = groups.insert(group, {columns, resolved, {}});
    group->folds.push_back(fold);
  }
  std::ranges::stable_sort(groups, std::greater{},
                           [](const FoldGroup& g) { return g.folds.size(); });
  return groups;
}

}  // namespace swarmsvm

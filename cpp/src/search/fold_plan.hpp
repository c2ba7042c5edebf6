// Which folds of a candidate see the same kernel matrix.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/columns.hpp"
#include "swarmsvm/search.hpp"

namespace swarmsvm {

/// The preprocessing of all columns, fitted on each fold's training rows.
using FoldColumns = std::vector<std::vector<FittedColumn>>;

[[nodiscard]] FoldColumns fit_fold_columns(const SearchData& data, Run& run);

/// The most columns that any fold has.
[[nodiscard]] std::size_t widest_fold(const FoldColumns& fitted);

/// Folds whose features, scaling and gamma are exactly the same.
struct FoldGroup {
  std::vector<OutputColumn> columns;
  Kernel kernel;
  std::vector<std::size_t> folds;
};

/// The folds are scored group by group: the largest first, and otherwise in the given order.
[[nodiscard]] std::vector<FoldGroup> group_folds(const FoldColumns& fitted,
                                                 std::span<const Index> order,
                                                 const Candidate& candidate, const Kernel& kernel);

}  // namespace swarmsvm

// Orders of the features from most to least useful, for the ranked selection.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/run.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

/// By F-score, which judges each feature alone; by elimination from a linear model, which sees what
/// is redundant; by the sum of that rank and the last; and by ReliefF, which sees interactions.
using Rankings = std::array<std::vector<Index>, 4>;

/// Labels for ranking in regression: bands of the target that hold equal shares of the given rows.
[[nodiscard]] std::vector<Index> band_targets(std::span<const double> targets,
                                              std::span<const Index> rows);

/// Ranks the columns of x from the given rows only. Values may be missing.
[[nodiscard]] Rankings rank_features(MatrixView x, std::span<const Index> categorical,
                                     std::span<const Index> labels, std::span<const double> weights,
                                     std::span<const Index> rows, Run& run);

}  // namespace swarmsvm

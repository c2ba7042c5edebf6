// Orders of the features from most to least useful, for the restrained selection.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/run.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

/// By F-score, which judges each feature alone; by the sum of the first and last ranks; and by
/// ReliefF, which sees interactions.
using Rankings = std::array<std::vector<Index>, 3>;

/// Labels for ranking in regression: bands of the target that hold equal shares of the given rows.
[[nodiscard]] std::vector<Index> band_targets(std::span<const double> targets,
                                              std::span<const Index> rows);

/// Ranks the columns of x from the given rows only. Values may be missing.
[[nodiscard]] Rankings rank_features(MatrixView x, std::span<const Index> categorical,
                                     std::span<const Index> labels, std::span<const double> weights,
                                     std::span<const Index> rows, Run& run);

}  // namespace swarmsvm

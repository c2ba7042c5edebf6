// Feature selection from the weights of a linear model. With a twin SVM's, it is LFTWSVM.
#pragma once

#include <span>
#include <vector>

#include "swarmsvm/api.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

/// For each column, the sum of |w_j| / ||w|| over the rows w. A row of zeros adds nothing.
[[nodiscard]] SWARMSVM_API std::vector<double> weight_scores(const DataView& weights);

/// The fewest features whose scores hold `threshold` of the total, ascending. It is all of them if
/// the threshold is 1 or every score is 0.
[[nodiscard]] SWARMSVM_API std::vector<Index> features_with_share(std::span<const double> scores,
                                                                  double threshold = 0.9);

}  // namespace swarmsvm

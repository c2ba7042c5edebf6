// Scores that judge each feature in the company of the others. Larger is more useful.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "linalg/matrix.hpp"
#include "runtime/run.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

/// Rows with numeric columns of variance 1, and indicators.
struct RowSample {
  linalg::Matrix x;
  std::vector<Index> labels;
  std::vector<double> weights;
};

/// How long a column lasts while a ridge regression on the classes drops the fifth with the
/// smallest weights, again and again.
[[nodiscard]] Eigen::ArrayXd elimination_scores(RowSample sample, Run& run);

/// How much more a column differs between a row and its nearest rows of other classes than between
/// it and its nearest rows of its own class (Kononenko, 1994). The neighbours are found again under
/// those scores, so that noise no longer picks them.
[[nodiscard]] Eigen::ArrayXd relief_scores(const RowSample& sample, Run& run);

}  // namespace swarmsvm

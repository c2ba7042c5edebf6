// The log-likelihoods of a weight search, computed once, and the losses of a generation over them.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <span>
#include <vector>

#include "compute/routines.hpp"
#include "models/bayes/counts.hpp"

namespace swarmsvm {

/// For each row and each rival of its class, the rival's terms minus the row's own. The last term
/// is the prior. A margin is then a dot product with the weights, and a generation one matrix
/// product.
class Margins {
 public:
  /// On the given columns of a sample of `rows`. With more than one fold, a row's terms come from
  /// the other folds.
  Margins(const BayesData& data, std::span<const Index> rows, std::span<const Index> columns,
          Smoothing smoothing, std::size_t folds, std::uint64_t seed, Run& run);

  /// The rows of the sample.
  [[nodiscard]] std::size_t rows() const { return rows_; }

  /// Adds each candidate's mean loss to its entry of `losses`, or enough of it to pass its cutoff.
  /// `weights` has a column per candidate.
  void add_losses(compute::MarginLoss loss, const Eigen::ArrayXXf& weights,
                  std::span<const double> cutoffs, std::span<double> losses, Run& run) const;

 private:
  void store(const Eigen::ArrayXXf& by_row, std::span<const double> weights);

  std::size_t rows_;
  std::size_t terms_;
  std::size_t rivals_;
  std::size_t block_rows_;
  /// For each block of rows and each rival, panels with a column per row.
  std::vector<float> panels_;
  /// They sum to 1, and the padding has none.
  std::vector<float> row_weights_;
};

}  // namespace swarmsvm

// Cross-validation inside one neighbourhood.
#pragma once

#include <span>
#include <vector>

#include "data/metrics.hpp"
#include "models/falk/builder.hpp"
#include "models/falk/local_rows.hpp"
#include "models/voting.hpp"
#include "solvers/warm_start.hpp"

namespace swarmsvm::falk {

/// One thread's workspace. All candidates and folds share the kernel's values. A fold holds out few
/// rows, so it starts from the solution on all of them.
class LocalValidator {
 public:
  /// For each candidate, the held-out predictions for the `inner` innermost rows. The points are in
  /// the order of their distance, and the candidates have the same kernel.
  [[nodiscard]] std::vector<std::vector<ScoredRow>> predict(const FalkBuilder& data,
                                                            std::span<const Index> points,
                                                            std::size_t inner,
                                                            std::span<const FalkOptions> candidates,
                                                            Run& run);

 private:
  struct Candidate {
    SvmOptions options;
    /// By fold, and last for all rows; then by row, with zero for one that is held out.
    std::vector<std::vector<double>> costs;
    Ballot ballot;
  };

  [[nodiscard]] std::vector<double> costs_without(std::size_t fold, double balance) const;
  void prepare_kernel(const Sites& sites, const FalkOptions& options, Run& run);
  void vote(ClassPair pair, Candidate& candidate, Run& run);
  /// Leaves the machine's value at each scored point in values_.
  void solve(ClassPair pair, std::span<const double> costs, SvmOptions options, bool is_warm,
             Run& run);

  LocalRows rows_;
  TrainingSet all_{};
  std::vector<std::size_t> fold_of_row_;
  std::vector<Index> scored_rows_;  ///< The first row of each scored point.
  bool has_whole_ = false;
  KernelRows<float> whole_;
  KernelRows<double> to_scored_;
  std::vector<Index> pair_rows_;
  KernelBlock block_;
  Formulation formulation_;
  /// The pair's solution on all its rows.
  DualProblem solution_;
  std::vector<RowHint> hints_;
  double hint_limit_ = 0;
  std::vector<double> values_;
};

}  // namespace swarmsvm::falk

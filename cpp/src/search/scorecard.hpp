// The scores of one candidate.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "swarmsvm/search.hpp"

namespace swarmsvm {

/// The folds of a candidate that have been scored, in the order that its evaluator takes them.
class Scorecard {
 public:
  /// No fold scores above `ceiling`. A failed fold gets `error_score` or, without one, throws.
  Scorecard(std::size_t folds, double ceiling, std::optional<double> error_score);

  void record(std::size_t fold, FoldScore score);

  [[nodiscard]] const std::vector<FoldScore>& folds() const { return folds_; }
  [[nodiscard]] bool has(std::size_t fold) const { return is_recorded_[fold]; }
  [[nodiscard]] bool is_complete() const { return recorded_ == folds_.size(); }
  [[nodiscard]] bool converged() const { return converged_; }

  /// The mean score if the remaining folds were perfect; NaN after a fold of NaN.
  [[nodiscard]] double best_mean() const;

  /// Whether more folds would tell nothing about reaching this mean.
  [[nodiscard]] bool settles(double needed_mean) const;

 private:
  std::vector<FoldScore> folds_;
  std::vector<bool> is_recorded_;
  double ceiling_;
  std::optional<double> error_score_;
  std::size_t recorded_ = 0;
  double sum_ = 0;
  bool converged_ = true;
};

}  // namespace swarmsvm

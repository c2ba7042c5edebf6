// Starting a problem from the solution of a similar one, such as another fold's.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "solvers/dual_solver.hpp"

namespace swarmsvm {

/// What a solution says about one row. It holds for other bounds, and roughly for other scaling.
struct RowHint {
  /// The multiplier as a share of its bound; negative below zero.
  double share = 0;
  /// How far the row's gradient is from the bias: large where the multiplier is surely on a bound.
  float certainty = 1e30F;
};

/// Turns a solution into hints.
class HintWriter {
 public:
  explicit HintWriter(const Dual& dual);

  /// For row i of the problem.
  [[nodiscard]] RowHint trained(std::size_t i) const;

  /// For a row that took no part, from its target minus its decision value.
  [[nodiscard]] RowHint held_out(double residual) const;

  /// No start should have a larger multiplier than this.
  [[nodiscard]] double limit() const { return 2 * largest_; }

 private:
  const Dual* dual_;
  double bias_;
  double largest_ = 0;
  bool are_most_bounded_ = false;
};

/// Moves a problem from beta = 0 to the hinted multipliers, and restores their sum with the rows
/// that are least certain. If `same_kernel` is a solution on the same block, its gradient is
/// reused.
void start_from_hints(DualProblem& problem, std::span<const RowHint> hints, double limit,
                      const DualProblem* same_kernel);

}  // namespace swarmsvm

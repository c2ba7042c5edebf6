// The solver that models call: it picks the precision, and says how the run ended.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "kernels/kernel_block.hpp"
#include "solvers/decomposition.hpp"
#include "swarmsvm/termination.hpp"

namespace swarmsvm {

/// A problem and its current point, from which the next solve starts.
struct DualProblem {
  Dual dual;
  std::vector<double> target;
  /// How `dual.gradient` was computed; empty if it is out of date.
  std::optional<Precision> precision;
  /// Kernel rows that must be added to the gradient to bring it up to `dual.beta`.
  RowWeights unapplied;

  /// The gradient at beta = 0.
  [[nodiscard]] double linear_term(std::size_t i) const {
    return target[i] - dual.epsilon * dual.sign(i);
  }

  /// Row i of K beta.
  [[nodiscard]] double kernel_sum(std::size_t i) const { return linear_term(i) - dual.gradient[i]; }

  /// Starts from beta = 0. The bounds and the target must be set.
  void start_at_zero();

  /// Multiplies the bounds by `factor`, and takes a good start for them from the current point.
  void scale_bounds(double factor);

  /// sqrt(beta'K beta), the length of the weight vector.
  [[nodiscard]] double norm() const;
};

struct SolverOutcome {
  Termination termination = Termination::converged;
  std::int64_t steps = 0;
};

/// The cache to give the square block on `rows` points: what the solver needs, or as much as keeps
/// it and the caches of its parts within `allowance`.
[[nodiscard]] double useful_cache_bytes(const KernelSpace& space, std::size_t rows,
                                        double allowance);

/// The memory of a square block on `rows` points that is cached whole.
[[nodiscard]] double block_bytes(std::size_t rows, std::size_t features);

/// A bound on the memory of one solve, with its points and the cache that it needs. `features` is
/// the mean number of values in a row.
[[nodiscard]] double solver_bytes(std::size_t rows, std::size_t features);

/// Holds the workspace of one thread. Nothing in it carries over into the next result.
class DualSolver {
 public:
  /// Solves with float32 kernel values, and goes on in float64 if their rounding errors turn out
  /// to matter at the tolerance.
  SolverOutcome solve(KernelBlock& kernel, DualProblem& problem, const SolverOptions& options,
                      Run& run);

 private:
  template <class Real>
  [[nodiscard]] bool solve_in(KernelBlock& kernel, DualProblem& problem,
                              const SolverOptions& options, std::int64_t& steps, Run& run);

  std::tuple<Decomposition<float>, Decomposition<double>> decompositions_;
};

}  // namespace swarmsvm

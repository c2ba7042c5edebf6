#include "solvers/dual_solver.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "data/eigen_views.hpp"

namespace swarmsvm {

void DualProblem::start_at_zero() {
  std::ranges::fill(dual.beta, 0.0);
  for (std::size_t i = 0; i < dual.size(); ++i) dual.gradient[i] = linear_term(i);
  precision = Precision::float32;
  unapplied.clear();
}

void DualProblem::scale_bounds(double factor) {
  std::size_t bounded = 0;
  std::size_t free = 0;
  for (std::size_t i = 0; i < dual.size(); ++i) {
    free += dual.is_free(i);
    bounded += dual.beta[i] != 0 && !dual.is_free(i);
  }
  as_array(dual.lower) *= factor;
  as_array(dual.upper) *= factor;
  // Multipliers on a bound tend to stay on it, and free ones to keep their size.
  if (factor >= 1 && 10 * bounded <= free) return;
  as_array(dual.beta) *= factor;
  for (std::size_t i = 0; i < dual.size(); ++i) {
    dual.gradient[i] = linear_term(i) - factor * kernel_sum(i);
  }
}

double DualProblem::norm() const {
  double square = 0;
  for (std::size_t i = 0; i < dual.size(); ++i) square += dual.beta[i] * kernel_sum(i);
  return std::sqrt(std::abs(square));
}

double useful_cache_bytes(const KernelSpace& space, std::size_t rows, double allowance) {
  const double whole = KernelBlock::bytes_for(rows, rows);
  if (needs_whole_block(rows)) return whole;
  return space.is_precomputed() ? 0 : std::min(whole, (1 - kPartCacheShare) * allowance);
}

double block_bytes(std::size_t rows, std::size_t features) {
  return KernelBlock::bytes_for(rows, rows + features + 8);
}

double solver_bytes(std::size_t rows, std::size_t features) {
  const auto n = static_cast<double>(rows);
  const auto d = static_cast<double>(features);
  // The points, their panels and the vectors over them; each shrunken copy has at most half the
  // rows.
  const double linear = n * (3 * KernelBlock::kBytesPerValue * d + 400);
  // The blocks that SMO works on, and the two matrices of a Newton step.
  const double side = std::min(n, static_cast<double>(kMaxDirectRows)) + 32;
  return linear + side * side * (KernelBlock::kBytesPerValue + 2 * sizeof(double));
}

/// Returns whether the tolerance was met, by a gradient that can be trusted at that tolerance.
template <class Real>
bool DualSolver::solve_in(KernelBlock& kernel, DualProblem& problem, const SolverOptions& options,
                          std::int64_t& steps, Run& run) {
  Dual& dual = problem.dual;
  KernelRows<Real>& rows = kernel.in<Real>();
  if (problem.precision != kPrecisionOf<Real>) {
    problem.unapplied.assign(dual.size(), std::identity{}, [&](Index i) { return -dual.beta[i]; });
    for (std::size_t i = 0; i < dual.size(); ++i) dual.gradient[i] = problem.linear_term(i);
    problem.precision = kPrecisionOf<Real>;
  }
  rows.add_rows(problem.unapplied, dual.gradient, run);
  problem.unapplied.clear();
  std::get<Decomposition<Real>>(decompositions_).solve(rows, dual, options, steps, run);
  const double error =
      kernel.space().rounding_error<Real>(kernel.points(), dual.beta, problem.norm());
  return find_extremes(dual).gap() <= options.tolerance && 2 * error <= options.tolerance;
}

SolverOutcome DualSolver::solve(KernelBlock& kernel, DualProblem& problem,
                                const SolverOptions& options, Run& run) {
  std::int64_t steps = 0;
  const auto is_capped = [&] { return options.max_steps >= 0 && steps >= options.max_steps; };
  const auto is_unwanted = [&] { return options.give_up != nullptr && *options.give_up; };
  if (kernel.space().fits_float32() && problem.precision != Precision::float64) {
    if (solve_in<float>(kernel, problem, options, steps, run))
      return {Termination::converged, steps};
    if (is_capped() || is_unwanted()) return {Termination::iteration_limit, steps};
  }
  if (solve_in<double>(kernel, problem, options, steps, run))
    return {Termination::converged, steps};
  return {is_capped() ? Termination::iteration_limit : Termination::stalled, steps};
}

}  // namespace swarmsvm

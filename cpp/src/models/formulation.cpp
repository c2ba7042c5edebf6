#include "models/formulation.hpp"

#include <algorithm>
#include <cmath>

#include "data/eigen_views.hpp"
#include "runtime/checks.hpp"
#include "solvers/linear_start.hpp"

namespace swarmsvm {
namespace {

/// Far past any margin that float64 resolves. It lets C be infinite without infinite multipliers.
constexpr double kLargestBound = 1e30;

/// A smaller margin of the nu classifier counts as none.
constexpr double kLeastMargin = 1e-9;

}  // namespace

void list_multipliers(SvmTask task, const SvmOptions& options, std::span<const Index> positives,
                      std::span<const Index> negatives, std::vector<Index>& points) {
  if (task == SvmTask::regression && options.nu) negatives = positives;
  points.assign(positives.begin(), positives.end());
  points.insert(points.end(), negatives.begin(), negatives.end());
}

void Formulation::pose(const MachineData& data, const SvmOptions& options) {
  const auto& [task, points, positives, costs, targets] = data;
  task_ = task;
  const bool regresses = task == SvmTask::regression;
  const bool is_c_classifier = task == SvmTask::classification && !options.nu;
  c_ = regresses || is_c_classifier ? std::min(options.c, kLargestBound) : 1;
  Dual& dual = problem_.dual;
  dual.resize(points.size());
  problem_.target.resize(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double bound = c_ * costs[points[i]];
    const double label = i < positives ? 1 : -1;
    problem_.target[i] =
        regresses ? targets[points[i]] : label * static_cast<double>(is_c_classifier);
    dual.lower[i] = i < positives ? 0 : -bound;
    dual.upper[i] = i < positives ? bound : 0;
  }
  dual.sides = Sides::fixed;
  if (regresses) dual.sides = Sides::open;
  if (options.nu && task != SvmTask::one_class) dual.sides = Sides::separate;
  dual.epsilon = dual.sides == Sides::open ? options.epsilon : 0;
  problem_.start_at_zero();
  if (!options.nu) return;

  const double positive = as_array(dual.upper).sum();
  const double negative = -as_array(dual.lower).sum();
  double sum = *options.nu * (task == SvmTask::classification ? positive + negative : positive);
  if (task != SvmTask::one_class) sum /= 2;
  if (task == SvmTask::classification) {
    const double most = 2 * std::min(positive, negative) / (positive + negative);
    require(*options.nu <= most * (1 + 1e-12),
            "The specified nu is infeasible: for classes of these weights it must be at most ",
            most, "; got ", *options.nu, ".");
  }
  start_with_sum(sum, 0, positives);
  start_with_sum(-sum, positives, points.size());
  // In regression the two signs start on the same points, and cancel.
  if (!regresses) problem_.precision.reset();
}

/// Fills multipliers to their bounds until they have this sum. They are spread over the rows, which
/// may be sorted.
void Formulation::start_with_sum(double sum, std::size_t first, std::size_t end) {
  constexpr std::size_t stride = 16;
  Dual& dual = problem_.dual;
  for (std::size_t pass = 0; pass < stride; ++pass) {
    for (std::size_t i = first + pass; i < end; i += stride) {
      dual.beta[i] = std::clamp(sum, dual.lower[i], dual.upper[i]);
      sum -= dual.beta[i];
    }
  }
}

/// The nu classifier's solution is divided by its margin, and so are its errors.
void Formulation::refine_margin(KernelBlock& kernel, SolverOptions settings, SolverOutcome& outcome,
                                Run& run) {
  const double tolerance = settings.tolerance;
  const std::int64_t max_steps = settings.max_steps;
  for (;;) {
    margin_ = -find_offsets(problem_.dual).epsilon;
    if (outcome.termination != Termination::converged || settings.tolerance <= tolerance * margin_)
      break;
    if (settings.tolerance < kLeastMargin && margin_ < kLeastMargin) {
      outcome.termination = Termination::stalled;
      break;
    }
    // Until the gap is well below the margin, the margin itself is uncertain.
    settings.tolerance = std::max(0.9 * tolerance * margin_, settings.tolerance / 100);
    if (max_steps >= 0) settings.max_steps = max_steps - outcome.steps;
    const SolverOutcome more = solver_.solve(kernel, problem_, settings, run);
    outcome = {more.termination, outcome.steps + more.steps};
  }
  if (!(margin_ >= kLeastMargin)) margin_ = 1;
}

SolverOutcome Formulation::solve(KernelBlock& kernel, const SvmOptions& options, Run& run,
                                 const std::atomic<bool>* give_up) {
  const SolverOptions settings{.tolerance = options.tolerance,
                               .max_steps = options.max_iterations,
                               .shrinking = options.shrinking,
                               .give_up = give_up};
  // An iteration limit counts SMO's steps from a cold start.
  if (task_ == SvmTask::classification && !options.nu && options.max_iterations < 0)
    start_by_descent(kernel, problem_, run);
  SolverOutcome outcome = solver_.solve(kernel, problem_, settings, run);
  margin_ = 1;
  if (options.nu && task_ == SvmTask::classification) refine_margin(kernel, settings, outcome, run);

  const std::vector<double>& beta = problem_.dual.beta;
  const std::size_t twin = options.nu && task_ == SvmTask::regression ? beta.size() / 2 : 0;
  machine_.terms.assign(
      beta.size() - twin, [&](Index i) { return kernel.points()[i]; },
      [&](Index i) { return twin > 0 ? beta[i] + beta[i + twin] : beta[i]; });
  if (margin_ != 1) as_array(machine_.terms.weights) /= margin_;
  machine_.bias = find_offsets(problem_.dual).bias / margin_;
  return outcome;
}

}  // namespace swarmsvm

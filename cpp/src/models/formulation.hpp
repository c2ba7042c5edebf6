// Each kind of SVM as a dual problem, and its solution as a machine.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "models/machine.hpp"
#include "solvers/dual_solver.hpp"
#include "swarmsvm/svm.hpp"

namespace swarmsvm {

/// What one machine is fitted on.
struct MachineData {
  SvmTask task;
  /// The point of each multiplier, from list_multipliers.
  std::span<const Index> points;
  /// How many of the first multipliers are positive.
  std::size_t positives;
  /// By point: a factor on its bound, where zero leaves it out.
  std::span<const double> costs;
  /// By point, in regression.
  std::span<const double> targets{};
};

/// The positive points and then the negative ones, which only classification has. In nu regression
/// a point has a multiplier of each sign.
void list_multipliers(SvmTask task, const SvmOptions& options, std::span<const Index> positives,
                      std::span<const Index> negatives, std::vector<Index>& points);

/// One thread's workspace.
class Formulation {
 public:
  /// Sets up the problem at a feasible point. Throws std::invalid_argument if it has none.
  void pose(const MachineData& data, const SvmOptions& options);

  /// For a caller that knows a better start.
  [[nodiscard]] DualProblem& problem() { return problem_; }
  [[nodiscard]] const DualProblem& problem() const { return problem_; }

  /// `kernel` is the square block on the problem's points.
  SolverOutcome solve(KernelBlock& kernel, const SvmOptions& options, Run& run,
                      const std::atomic<bool>* give_up = nullptr);

  /// The solution, whose terms are points.
  [[nodiscard]] const Machine& machine() const { return machine_; }

  /// The machine's value at the point of multiplier i, whether or not that took part in the fit.
  [[nodiscard]] double decision_value(std::size_t i) const {
    return problem_.kernel_sum(i) / margin_ + machine_.bias;
  }

  /// What the solution was divided by: the margin of the nu classifier, and else 1.
  [[nodiscard]] double margin() const { return margin_; }

  [[nodiscard]] double bound_per_cost() const { return c_ / margin_; }

  /// The typical error of the machine's values if kernel values are rounded to float32.
  [[nodiscard]] double float32_error(const KernelSpace& space) const {
    return space.rounding_error<float>(machine_.terms.rows, machine_.terms.weights,
                                       problem_.norm() / margin_);
  }

 private:
  void start_with_sum(double sum, std::size_t first, std::size_t end);
  void refine_margin(KernelBlock& kernel, SolverOptions settings, SolverOutcome& outcome, Run& run);

  SvmTask task_ = SvmTask::classification;
  DualProblem problem_;
  DualSolver solver_;
  Machine machine_;
  double c_ = 1;
  double margin_ = 1;
};

}  // namespace swarmsvm

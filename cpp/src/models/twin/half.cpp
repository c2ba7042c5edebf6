#include "models/twin/half.hpp"

#include <algorithm>

#include "runtime/constants.hpp"

namespace swarmsvm::twin {

BoxOutcome Multipliers::solve(BoxObjective& objective, std::span<const double> diagonal,
                              const HalfProblem& problem, double c, Run& run) {
  const auto costs = problem.costs(problem.other);
  const std::size_t bounded = problem.options.loss == TwinLoss::hinge ? costs.size() : 0;
  variables_.resize(diagonal.size());
  std::size_t at_bound = 0;
  std::size_t free = 0;
  for (std::size_t j = 0; c_ > 0 && j < bounded; ++j) {
    at_bound += variables_[j].value == variables_[j].upper;
    free += variables_[j].is_free();
  }
  // Multipliers on a bound tend to stay on it, and free ones to keep their size.
  const bool scales = 10 * at_bound > free;
  for (std::size_t j = 0; j < diagonal.size(); ++j) {
    auto& [value, lower, upper, inverse_diagonal] = variables_[j];
    const bool was_at_bound = c_ > 0 && value == upper;
    lower = j < bounded ? 0 : -kInfinity;
    upper = j < bounded ? c * costs[j] : kInfinity;
    inverse_diagonal = 1 / std::max(diagonal[j], 1e-200);
    if (c_ == 0) {
      value = 0;
    } else if (scales) {
      value = was_at_bound ? upper : value * c / c_;
    }
    value = std::min(value, upper);
  }
  c_ = c;
  return solver_.solve(objective, variables_, problem.options.tolerance,
                       problem.options.max_iterations, run);
}

std::vector<double> Multipliers::values() const {
  std::vector<double> values(variables_.size());
  std::ranges::transform(variables_, values.begin(), &BoxVariable::value);
  return values;
}

bool Multipliers::is_saturated() const {
  const auto has_room = [](const BoxVariable& variable) { return variable.value < variable.upper; };
  return c_ > 0 && variables_[0].lower == 0 && std::ranges::all_of(variables_, has_room);
}

std::unique_ptr<Half> Half::make(const HalfProblem& problem, std::span<const Plane> earlier,
                                 Run& run) {
  if (problem.rows.form() == Form::tall) return make_tall_half(problem, earlier, run);
  if (problem.rows.form() == Form::wide) return make_wide_half(problem, earlier, run);
  return make_sparse_half(problem, earlier);
}

}  // namespace swarmsvm::twin

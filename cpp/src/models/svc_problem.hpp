// From SVC's options to dual problems: shared by the fit and by the search.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "solvers/dual_solver.hpp"
#include "swarmsvm/svm.hpp"

namespace swarmsvm {

/// Throws std::invalid_argument for a parameter out of range.
void check_options(const SvmOptions& options, std::size_t classes);

[[nodiscard]] SolverOptions solver_options(const SvmOptions& options);

/// The factor on C of each class, given how many training rows of any weight each has.
[[nodiscard]] std::vector<double> class_factors(const SvmOptions& options,
                                                std::span<const double> class_sizes);

/// Throws std::invalid_argument unless two classes or more take part.
void check_class_count(std::size_t count);

/// Sets up a C-SVM at beta = 0 on `points`, of which the first `positives` are the positive class.
/// Point p has the penalty c * costs[p].
void pose_pair(std::span<const Index> points, std::size_t positives, std::span<const double> costs,
               double c, DualProblem& problem);

}  // namespace swarmsvm

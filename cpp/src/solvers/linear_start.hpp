// A starting point for a large linear C-SVM.
#pragma once

#include "solvers/dual_solver.hpp"

namespace swarmsvm {

/// Each of SMO's working sets costs a pass over all rows, and moving n multipliers takes about
/// n / 300 sets. Coordinate descent on the weight vector moves them all in one pass. It leaves a
/// feasible point near the optimum, which SMO finishes and checks. It does nothing to
/// a problem that is small, not linear, already started, or has a large C.
void start_by_descent(const KernelBlock& kernel, DualProblem& problem, Run& run);

}  // namespace swarmsvm

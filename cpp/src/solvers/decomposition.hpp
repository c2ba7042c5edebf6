// Shrinking and working sets: which rows SMO sees at a time.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "kernels/kernel_rows.hpp"
#include "solvers/dual.hpp"
#include "solvers/smo.hpp"
#include "solvers/working_set.hpp"

namespace swarmsvm {

/// The cache of a large part, as a share of that of the problem it is part of.
inline constexpr double kPartCacheShare = 0.35;

struct SolverOptions {
  /// The largest gap that counts as optimal.
  double tolerance = 1e-3;
  /// SMO steps; negative for no limit but the solver's own test for a stall.
  std::int64_t max_steps = -1;
  bool shrinking = true;
  /// If given and set, the solver stops soon: the caller has lost interest.
  const std::atomic<bool>* give_up = nullptr;
};

/// Solves a problem by solving parts of it: the rows that may still move if they are few enough,
/// else the worst violators. A part is a compact copy, solved the same way, down to a size that SMO
/// takes directly. After each part, the rows that moved update the float64 gradient in one pass.
template <class Real>
class Decomposition {
 public:
  /// Adds the steps taken to `steps`. Stops early at the step limit, at a stall, or where rounding
  /// errors in Real exceed the gap.
  void solve(KernelRows<Real>& kernel, Dual& dual, const SolverOptions& options,
             std::int64_t& steps, Run& run);

 private:
  struct Level {
    std::vector<Index> chosen;
    KernelRows<Real> part_kernel;
    Dual part;
    RowWeights moves;
  };

  void descend(KernelRows<Real>& kernel, Dual& dual, double tolerance, std::size_t depth);
  void run_smo(KernelRows<Real>& kernel, Dual& dual, double tolerance, RowWeights& moves);
  [[nodiscard]] bool must_stop() const;

  SolverOptions options_;
  Run* run_ = nullptr;
  std::int64_t steps_ = 0;
  std::int64_t stall_at_ = 0;
  std::deque<Level> levels_;
  std::vector<Index> free_rows_;
  std::vector<double> beta_before_;
  WorkingSetChooser chooser_;
  Smo<Real> smo_;
};

}  // namespace swarmsvm

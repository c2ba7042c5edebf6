// Sequential minimal optimisation on a kernel block that fits in the cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/kernel_rows.hpp"
#include "runtime/buffer.hpp"
#include "solvers/dual.hpp"
#include "solvers/newton.hpp"

namespace swarmsvm {

/// SMO with second-order selection of pairs (Fan, Chen and Lin, JMLR 2005), and a Newton step
/// whenever the SMO steps since the last one have cost about as much as it would.
template <class Real>
class Smo {
 public:
  /// Begins a problem on this many rows.
  void restart(std::size_t rows);

  /// Moves `dual.beta` until the gap is within `tolerance` or the steps are used up, and returns
  /// the steps taken. It works on a copy of the gradient in Real, and leaves `dual.gradient` as it
  /// was.
  std::int64_t improve(KernelRows<Real>& kernel, Dual& dual, double tolerance,
                       std::int64_t max_steps, Run& run);

 private:
  void load();
  void set_barriers(std::size_t i);
  /// Returns 1 if the row was free and stays so, and else 0.
  std::size_t set_beta(std::size_t i, double value);
  void take_newton_step(Run& run);

  KernelRows<Real>* kernel_ = nullptr;
  Dual* dual_ = nullptr;
  std::size_t padded_size_ = 0;
  Buffer<Real> gradient_;
  Buffer<Real> rise_;  ///< A run for each group, which blocks the rows of the other.
  Buffer<Real> fall_;
  Buffer<Real> diagonal_;

  Newton<Real> newton_;
  double work_since_newton_ = 0;
  double newton_patience_ = 1;  ///< Grows while Newton steps fail.
  std::vector<Index> proposed_rows_;
  std::vector<double> proposed_values_;
  RowWeights moves_;
  std::vector<double> change_;
};

}  // namespace swarmsvm

// Prediction: weighted sums of kernel values, for many machines over shared points.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "runtime/run.hpp"
#include "solvers/kernel_block.hpp"

namespace swarmsvm {

/// bias + the sum of terms.weights[j] * k(x, point terms.rows[j]), with the rows ascending.
struct Machine {
  RowWeights terms;
  double bias = 0;
};

/// The values of all machines for some consecutive rows.
struct ValueBatch {
  std::size_t first_row;
  std::size_t rows;
  const double* values;
  std::size_t stride;

  [[nodiscard]] const double* of_machine(std::size_t machine) const {
    return values + machine * stride;
  }
};

/// Computes each kernel value once, and uses it while it is in the CPU's cache. Queries lie along
/// the vector lanes, so each goes through the same operations whatever its batch.
class Expansion {
 public:
  /// Keeps a view of `points`.
  void assign(MatrixView points, const Kernel& kernel, std::span<const Machine> machines,
              Precision precision);

  /// Passes every row of `x` to `use` once, in batches, from any of the run's threads.
  void evaluate(MatrixView x, Run& run, const std::function<void(const ValueBatch&)>& use) const;

 private:
  /// The terms of one machine that fall in one group of points.
  struct Slice {
    Index machine;
    std::size_t first_term;
    std::size_t terms;
  };

  template <class Real>
  struct Workspace;

  template <class Real>
  void evaluate_in(MatrixView x, Run& run, const std::function<void(const ValueBatch&)>& use) const;

  template <class Real>
  void sum_batch(MatrixView batch, std::size_t stride, Workspace<Real>& workspace, Run& run) const;

  KernelSpace space_;
  Precision precision_ = Precision::float64;
  std::size_t point_count_ = 0;
  std::vector<double> biases_;
  std::vector<std::vector<Slice>> slices_of_group_;
  RowWeights terms_;  ///< Rows count from the start of their group.
};

}  // namespace swarmsvm

// Prediction: weighted sums of kernel values, for many machines over shared points.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <tuple>
#include <vector>

#include "kernels/kernel_block.hpp"
#include "models/machine.hpp"

namespace swarmsvm {

/// Computes each kernel value once, and uses it while it is in the CPU's cache. Each query goes
/// through the same operations whatever its batch.
class Expansion {
 public:
  /// Keeps a view of `points`. The terms of each machine ascend.
  void assign(const DataView& points, const Kernel& kernel, std::span<const Machine> machines,
              Precision precision);

  /// The queries will be kernel values, and point j is their column `columns[j]`.
  void assign_precomputed(std::span<const Index> columns, std::span<const Machine> machines);

  void evaluate(const DataView& x, Run& run, const BatchConsumer& use) const;

 private:
  /// The terms of one machine that fall in one group of points.
  struct Slice {
    Index machine;
    Index terms;
    std::size_t first_term;
  };

  template <class Real>
  class Batch;

  void slice(std::size_t points, std::span<const Machine> machines);

  template <class Real>
  void evaluate_in(const DataView& x, Run& run, const BatchConsumer& use) const;

  /// The points as the columns of a block, packed on first use.
  template <class Real>
  [[nodiscard]] const PackedColumns<Real>& as_columns() const;

  KernelSpace space_;
  bool is_precomputed_ = false;
  std::span<const Index> precomputed_columns_;
  Precision precision_ = Precision::float64;
  std::size_t point_count_ = 0;
  std::vector<double> biases_;
  std::vector<std::vector<Slice>> slices_of_group_;
  RowWeights terms_;  ///< Rows count from the start of their group.
  mutable std::once_flag once_;
  mutable std::tuple<PackedColumns<float>, PackedColumns<double>> columns_;
};

}  // namespace swarmsvm

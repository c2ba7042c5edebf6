// Prediction: weighted sums of kernel values, for many machines over shared points.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

#include "models/machine.hpp"
#include "runtime/lazy.hpp"

namespace swarmsvm {

/// Computes each kernel value once, and uses it while it is in the CPU's cache. Each query goes
/// through the same operations whatever its batch.
class Expansion {
 public:
  /// Keeps a view of `points`. The terms of each machine ascend. `float32_error` is the typical
  /// error of a value from float32 kernel values, and `allowed_error` the largest that is
  /// acceptable.
  void assign(const DataView& points, const Kernel& kernel, std::span<const Machine> machines,
              double float32_error, double allowed_error);

  /// The queries will be kernel values, and point j is their column `columns[j]`.
  void assign_precomputed(std::span<const Index> columns, std::span<const Machine> machines);

  /// It checks the values of dense rows itself.
  void evaluate(const DataView& x, Need need, Run& run, const BatchConsumer& use) const;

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

  [[nodiscard]] std::vector<std::size_t> doubtful_rows(const DataView& x,
                                                       const ValueBatch& batch) const;
  [[nodiscard]] std::size_t batch_rows(std::size_t rows, std::size_t threads) const;

  /// The points as the columns of a block, packed on first use.
  template <class Real>
  [[nodiscard]] const PackedColumns<Real>& as_columns() const;

  KernelSpace space_;
  bool is_precomputed_ = false;
  std::span<const Index> precomputed_columns_;
  /// Whether float32 gives the values themselves.
  bool trusts_float32_ = false;
  /// If positive, float32 gives the sign of any larger value, for a query no longer than
  /// largest_square_.
  double sign_margin_ = 0;
  double largest_square_ = std::numeric_limits<double>::infinity();
  std::size_t point_count_ = 0;
  std::vector<double> biases_;
  std::vector<std::vector<Slice>> slices_of_group_;
  RowWeights terms_;  ///< Rows count from the start of their group.
  std::tuple<Lazy<PackedColumns<float>>, Lazy<PackedColumns<double>>> packed_;
};

}  // namespace swarmsvm

// A block of a kernel matrix whose rows are computed when first needed.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/buffer.hpp"
#include "runtime/run.hpp"
#include "solvers/kernel_space.hpp"

namespace swarmsvm {

/// A sparse vector of weights on the rows of a block.
struct RowWeights {
  std::vector<Index> rows;
  std::vector<double> weights;

  void clear() {
    rows.clear();
    weights.clear();
  }
  void add(std::size_t row, double weight) {
    if (weight == 0) return;
    rows.push_back(static_cast<Index>(row));
    weights.push_back(weight);
  }
};

/// Rows stay cached while there is room. A cached value and a recomputed one are the same to the
/// bit, so neither the cache's size nor the threads change any result.
template <class Real>
class KernelRows {
 public:
  /// The block between two lists of points of `space`, which must outlive it.
  void assign(const KernelSpace& space, std::span<const Index> rows, std::span<const Index> columns,
              double cache_bytes);

  /// The square block on some rows of a square block, which lends it the rows that it has cached.
  void assign_part(const KernelRows& whole, std::span<const Index> rows, double cache_bytes);

  [[nodiscard]] const KernelSpace& space() const { return *space_; }

  /// The point of each row.
  [[nodiscard]] std::span<const Index> points() const { return rows_; }

  /// One row, padded with finite values. The cache must have room for the whole block.
  [[nodiscard]] const Real* row(std::size_t i) { return cached_[i] ? cached_[i] : compute_row(i); }

  /// Adds the weighted rows to `sums`, which is padded.
  void add_rows(const RowWeights& terms, std::span<double> sums, Run& run);

 private:
  void reset(double cache_bytes);
  void pack();
  [[nodiscard]] Real* take_slot(std::size_t i);
  [[nodiscard]] const Real* source(std::size_t i) const;
  [[nodiscard]] bool borrow_row(std::size_t i);
  [[nodiscard]] const Real* compute_row(std::size_t i);
  void add_chunk(const RowWeights& terms, std::size_t first, std::size_t columns, double* sums);

  const KernelSpace* space_ = nullptr;
  const Real* coordinates_ = nullptr;
  std::vector<Index> rows_;
  std::vector<Index> columns_;
  const KernelRows* whole_ = nullptr;
  std::vector<Index> rows_in_whole_;

  Buffer<Real> panels_;
  bool is_packed_ = false;

  Buffer<Real> cache_;
  std::size_t stride_ = 0;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
  std::vector<Real*> cached_;
  std::vector<Index> fresh_;  ///< Rows that have a slot which the running add_rows fills.
};

}  // namespace swarmsvm

// A block of a kernel matrix whose rows are computed when first needed.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/packed_columns.hpp"
#include "kernels/row_cache.hpp"
#include "runtime/run.hpp"

namespace swarmsvm {

/// A sparse vector of weights on the rows of a block.
struct RowWeights {
  std::vector<Index> rows;
  std::vector<double> weights;

  void clear() {
    rows.clear();
    weights.clear();
  }

  /// Leaves out a weight of zero.
  void add(std::size_t row, double weight) {
    if (weight == 0) return;
    rows.push_back(static_cast<Index>(row));
    weights.push_back(weight);
  }

  /// Takes weight(i) on row(i) for each i below `count`, leaving out zeros without a branch.
  template <class Row, class Weight>
  void assign(std::size_t count, Row row, Weight weight) {
    rows.resize(count);
    weights.resize(count);
    std::size_t kept = 0;
    for (Index i = 0; i < count; ++i) {
      rows[kept] = row(i);
      weights[kept] = weight(i);
      kept += static_cast<std::size_t>(weights[kept] != 0);
    }
    rows.resize(kept);
    weights.resize(kept);
  }
};

/// Rows that are asked for often stay cached. A cached value and a recomputed one are the same to
/// the bit, so neither the cache's size nor the threads change any result.
template <class Real>
class KernelRows {
 public:
  /// The block between two lists of points of `space`, which must outlive it. If `whole` is given,
  /// it is a block on these points and others, after compute_all, and lends its values.
  void assign(const KernelSpace& space, std::span<const Index> rows, std::span<const Index> columns,
              double cache_bytes, const KernelRows* whole = nullptr);

  /// The square block on some rows of a square block, which lends it the rows that it has cached.
  void assign_part(const KernelRows& whole, std::span<const Index> rows, double cache_bytes);

  [[nodiscard]] const KernelSpace& space() const { return *space_; }

  [[nodiscard]] double cache_bytes() const { return cache_bytes_; }

  /// The point of each row.
  [[nodiscard]] std::span<const Index> points() const { return rows_; }

  /// Where a row is in the block that this is a part of, or a part of a part of.
  [[nodiscard]] Index origin(std::size_t i) const {
    return origins_.empty() ? static_cast<Index>(i) : origins_[i];
  }

  /// One row, padded with finite values. The cache must have room for the whole block.
  [[nodiscard]] const Real* row(std::size_t i) {
    return cache_[i] ? cache_[i] : compute_row(static_cast<Index>(i));
  }

  /// Computes every row of a new square block. The cache must have room for them.
  void compute_all(Run& run);

  /// Computes together, and on threads, rows that will be needed.
  void prepare(std::span<const Index> rows, Run& run);

  /// The same for all rows of a square block, from its lower triangle if few are at hand. The cache
  /// must have room for them.
  void prepare_all(Run& run);

  /// Adds the weighted rows to `sums`, which is padded.
  void add_rows(const RowWeights& terms, std::span<double> sums, Run& run);

 private:
  [[nodiscard]] bool is_small() const;
  [[nodiscard]] double cost_to_lend(std::size_t columns) const;
  void reset(double cache_bytes);
  void pack();
  [[nodiscard]] const Real* lent_row(Index i) const;
  void borrow(const Real* lent, std::size_t first, std::size_t columns, Real* out) const;
  [[nodiscard]] const Real* compute_row(Index i);
  [[nodiscard]] double admit(std::span<const Index> rows);
  template <class Work>
  void for_chunks(double work_per_column, Run& run, Work work);
  void fill_slots(std::span<const Index> rows, std::size_t first, std::size_t columns, Run& run);
  void add_chunk(const RowWeights& terms, std::size_t first, std::size_t columns, double* sums,
                 Real* scratch, Run& run);
  void add_linear(const RowWeights& terms, std::span<double> sums, Run& run);

  const KernelSpace* space_ = nullptr;
  const Points<Real>* points_ = nullptr;
  std::vector<Index> rows_;
  std::vector<Index> columns_;
  std::vector<Index> origins_;
  const KernelRows* whole_ = nullptr;
  std::vector<Index> rows_in_whole_;
  std::vector<Index> row_of_point_;  ///< After compute_all.

  PackedColumns<Real> packed_;
  bool is_packed_ = false;
  bool is_complete_ = false;  ///< After compute_all.

  RowCache<Real> cache_;
  double cache_bytes_ = 0;
  std::size_t stride_ = 0;
  std::vector<Index> fresh_;  ///< Rows that have a slot which the running call fills.
  Buffer<Real> scratch_;
  Points<Real> weight_vector_;
};

}  // namespace swarmsvm

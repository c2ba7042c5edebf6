// Rows that are equal act as one row with their summed weight. A few discrete features leave few.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

/// Numbers the distinct (label, values) combinations, in the order of their first rows.
class DistinctRows {
 public:
  /// Compares only some columns.
  void assign(MatrixView x, std::span<const Index> columns, std::span<const Index> labels);

  void assign(const DataView& x, std::span<const Index> labels);

  /// The first row of each combination.
  [[nodiscard]] std::span<const Index> first_rows() const { return first_rows_; }

  [[nodiscard]] const std::vector<Index>& of_rows() const { return of_row_; }
  [[nodiscard]] Index of_row(std::size_t row) const { return of_row_[row]; }

 private:
  template <class Hash, class AreEqual>
  void number(std::span<const Index> labels, Hash hash_of, AreEqual are_equal);

  std::vector<Index> first_rows_;
  std::vector<Index> of_row_;
  std::vector<Index> table_;
};

/// Labels that are equal where the targets are.
[[nodiscard]] std::vector<Index> label_targets(std::span<const double> targets);

}  // namespace swarmsvm

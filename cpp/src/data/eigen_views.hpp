// Eigen arrays over memory that something else owns.
#pragma once

#include <Eigen/Core>
#include <span>
#include <type_traits>

#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

/// A vector or span as a column array, writable if its elements are.
template <class Range>
[[nodiscard]] auto as_array(Range&& range) {  // NOLINT(cppcoreguidelines-missing-std-forward)
  using Element = std::remove_pointer_t<decltype(range.data())>;
  using Array = Eigen::Array<std::remove_const_t<Element>, Eigen::Dynamic, 1>;
  using Mapped = std::conditional_t<std::is_const_v<Element>, const Array, Array>;
  return Eigen::Map<Mapped>(range.data(), static_cast<Eigen::Index>(range.size()));
}

/// The product of a row with a vector that has a value for every column.
[[nodiscard]] inline double dot(DataView::Row row, std::span<const double> vector) {
  if (row.values.size() == vector.size()) return (as_array(row.values) * as_array(vector)).sum();
  double sum = 0;
  for (std::size_t k = 0; k < row.values.size(); ++k) sum += row.values[k] * vector[row.indices[k]];
  return sum;
}

/// Writes a row with its zeros.
inline void write_dense(DataView::Row row, std::span<double> out) {
  if (row.values.size() == out.size()) {
    as_array(out) = as_array(row.values);
    return;
  }
  as_array(out).setZero();
  for (std::size_t k = 0; k < row.values.size(); ++k) out[row.indices[k]] = row.values[k];
}

}  // namespace swarmsvm

// Arithmetic on rows that may be dense or sparse.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "data/eigen_views.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

/// The product of a row with a vector that has a value for every column.
[[nodiscard]] inline double dot(DataView::Row row, std::span<const double> vector) {
  if (row.values.size() == vector.size()) return (as_array(row.values) * as_array(vector)).sum();
  double sum = 0;
  for (std::size_t k = 0; k < row.values.size(); ++k) sum += row.values[k] * vector[row.indices[k]];
  return sum;
}

/// The product of two rows of the same matrix.
[[nodiscard]] inline double dot(DataView::Row a, DataView::Row b) {
  if (a.indices == nullptr && b.indices == nullptr && a.values.size() == b.values.size())
    return dot(a, b.values);
  double product = 0;
  for (std::size_t i = 0, j = 0; i < a.values.size() && j < b.values.size();) {
    const Index column = std::min(a.indices[i], b.indices[j]);
    if (a.indices[i] == b.indices[j]) product += a.values[i] * b.values[j];
    i += static_cast<std::size_t>(a.indices[i] == column);
    j += static_cast<std::size_t>(b.indices[j] == column);
  }
  return product;
}

/// Adds a multiple of a row to a vector that has a value for every column.
inline void add_scaled(DataView::Row row, double factor, std::span<double> vector) {
  if (row.values.size() == vector.size()) {
    as_array(vector) += factor * as_array(row.values);
    return;
  }
  for (std::size_t k = 0; k < row.values.size(); ++k)
    vector[row.indices[k]] += factor * row.values[k];
}

/// Asks for the start of a row that will soon be read.
inline void prefetch(DataView::Row row) {
  constexpr std::size_t per_line = 8;
  const std::size_t size = std::min<std::size_t>(row.values.size(), 8 * per_line);
  for (std::size_t k = 0; k < size; k += per_line) __builtin_prefetch(&row.values[k]);
  if (size > 0) __builtin_prefetch(&row.values[size - 1]);
  if (row.indices != nullptr) __builtin_prefetch(row.indices);
}

/// Between two rows of the same width, either of which may be sparse.
[[nodiscard]] inline double squared_distance(DataView::Row a, DataView::Row b) {
  if (a.indices == nullptr && b.indices == nullptr && a.values.size() == b.values.size()) {
    return (as_array(a.values) - as_array(b.values)).square().sum();
  }
  double sum = 0;
  for (std::size_t i = 0, j = 0; i < a.values.size() || j < b.values.size();) {
    const bool has_a = j == b.values.size() || (i < a.values.size() && a.column(i) <= b.column(j));
    const bool has_b = i == a.values.size() || (j < b.values.size() && b.column(j) <= a.column(i));
    const double difference = (has_a ? a.values[i++] : 0) - (has_b ? b.values[j++] : 0);
    sum += difference * difference;
  }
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

/// Dense rows as they are, and sparse ones written out into `copy`.
[[nodiscard]] MatrixView dense_view(const DataView& x, std::vector<double>& copy);

}  // namespace swarmsvm

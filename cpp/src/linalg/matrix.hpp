// Dense float64 matrices, laid out for the compute layer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "compute/dispatch.hpp"
#include "runtime/buffer.hpp"

namespace swarmsvm::linalg {

/// A view of a row-major matrix, or of a part of one.
struct Block {
  double* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t stride = 0;

  [[nodiscard]] double& operator()(std::size_t r, std::size_t c) const {
    return data[r * stride + c];
  }

  [[nodiscard]] std::span<double> row(std::size_t r) const { return {data + r * stride, columns}; }

  [[nodiscard]] Block part(std::size_t first_row, std::size_t first_column, std::size_t row_count,
                           std::size_t column_count) const {
    return {data + first_row * stride + first_column, row_count, column_count, stride};
  }

  [[nodiscard]] Block some_rows(std::size_t first, std::size_t count) const {
    return part(first, 0, count, columns);
  }

  [[nodiscard]] double bytes() const { return static_cast<double>(rows * stride * sizeof(double)); }
};

/// Owns its values, which start undefined. Its rows are padded with zeros to whole vectors.
class Matrix : public Block {
 public:
  Matrix() = default;
  Matrix(std::size_t row_count, std::size_t column_count) { resize(row_count, column_count); }

  /// The old values are lost.
  void resize(std::size_t row_count, std::size_t column_count) {
    using compute::kMaxDoubleLanes;
    rows = row_count;
    columns = column_count;
    const std::size_t width = compute::padded(std::max<std::size_t>(columns, 1), kMaxDoubleLanes);
    // Rows that are a multiple of 1 KB apart would compete for the cache's sets.
    stride = width % 128 == 0 ? width + kMaxDoubleLanes : width;
    data = storage_.reserve(rows * stride);
    for (std::size_t r = 0; r < rows; ++r) {
      std::fill_n(&(*this)(r, width - kMaxDoubleLanes), kMaxDoubleLanes, 0.0);
    }
  }

 private:
  Buffer<double> storage_;
};

}  // namespace swarmsvm::linalg

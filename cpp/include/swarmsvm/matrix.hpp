// Input data. The library reads it during a call; only a Search keeps a pointer to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "swarmsvm/api.hpp"

namespace swarmsvm {

/// The number of a row, a column or a class.
using Index = std::uint32_t;

/// A row-major matrix with a row per sample.
struct MatrixView {
  const double* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;

  [[nodiscard]] std::span<const double> row(std::size_t i) const {
    return {data + i * columns, columns};
  }
};

/// Compressed sparse rows. Within a row, the columns ascend strictly.
struct SparseView {
  /// Where each row starts in `indices` and `values`, and last where they end.
  std::span<const std::int64_t> row_starts;
  std::span<const Index> indices;
  std::span<const double> values;
  std::size_t columns = 0;
};

/// Either kind of matrix.
class DataView {
 public:
  struct Row {
    /// Null for a dense row, which has a value for every column; and perhaps for an empty one.
    const Index* indices;
    std::span<const double> values;

    [[nodiscard]] std::size_t column(std::size_t k) const {
      return indices != nullptr ? indices[k] : k;
    }
  };

  DataView() = default;
  DataView(MatrixView x)  // NOLINT(google-explicit-constructor)
      : rows_(x.rows), data_{{}, {}, {x.data, x.rows * x.columns}, x.columns} {}
  DataView(SparseView x)  // NOLINT(google-explicit-constructor)
      : rows_(x.row_starts.empty() ? 0 : x.row_starts.size() - 1), data_(x) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return data_.columns; }
  [[nodiscard]] bool is_sparse() const { return !data_.row_starts.empty(); }

  /// Whichever of the two it is.
  [[nodiscard]] const SparseView& sparse() const { return data_; }
  [[nodiscard]] MatrixView dense() const { return {data_.values.data(), rows_, columns()}; }

  /// All stored values.
  [[nodiscard]] std::span<const double> values() const { return data_.values; }

  [[nodiscard]] Row row(std::size_t i) const {
    if (!is_sparse()) return {nullptr, data_.values.subspan(i * columns(), columns())};
    const auto first = static_cast<std::size_t>(data_.row_starts[i]);
    const auto end = static_cast<std::size_t>(data_.row_starts[i + 1]);
    return {data_.indices.data() + first, data_.values.subspan(first, end - first)};
  }

 private:
  std::size_t rows_ = 0;
  SparseView data_;
};

/// Rows that a model keeps: row-major values or, if there are row starts, a sparse matrix.
struct SWARMSVM_API StoredRows {
  std::vector<double> values;
  std::vector<std::int64_t> row_starts;
  std::vector<Index> indices;

  /// Becomes a copy of some rows of x.
  void assign(const DataView& x, std::span<const Index> rows);

  [[nodiscard]] DataView view(std::size_t columns) const {
    if (!row_starts.empty()) return SparseView{row_starts, indices, values, columns};
    return MatrixView{values.data(), columns == 0 ? 0 : values.size() / columns, columns};
  }
};

}  // namespace swarmsvm

#include "data/validation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "data/eigen_views.hpp"
#include "runtime/checks.hpp"
#include "runtime/machine.hpp"

namespace swarmsvm {
namespace {

/// Only a new row may fail to ascend. Counting that over all rows at once takes vectors, where a
/// loop per row would mispredict each end.
bool has_ordered_columns(const SparseView& x) {
  const auto& columns = x.indices;
  std::size_t descents = 0;
  for (std::size_t k = 1; k < columns.size(); ++k) descents += columns[k - 1] >= columns[k];
  for (std::size_t i = 0; i + 1 < x.row_starts.size(); ++i) {
    const auto end = static_cast<std::size_t>(x.row_starts[i + 1]);
    if (x.row_starts[i] == x.row_starts[i + 1]) continue;
    if (columns[end - 1] >= x.columns) return false;
    descents -= end < columns.size() && columns[end - 1] >= columns[end];
  }
  return descents == 0;
}

}  // namespace

void check_structure(const SparseView& x) {
  require(x.row_starts.front() == 0 && std::ranges::is_sorted(x.row_starts) &&
              static_cast<std::size_t>(x.row_starts.back()) == x.values.size() &&
              x.indices.size() == x.values.size(),
          "The row starts of a sparse matrix must ascend from 0 to its number of values.");
  if (has_ordered_columns(x)) return;
  for (std::size_t i = 0; i + 1 < x.row_starts.size(); ++i) {
    const std::span row(x.indices.begin() + x.row_starts[i],
                        x.indices.begin() + x.row_starts[i + 1]);
    require(row.empty() || (std::ranges::adjacent_find(row, std::greater_equal{}) == row.end() &&
                            row.back() < x.columns),
            "The columns in row ", i, " of a sparse matrix must ascend strictly, and stay below ",
            x.columns, ".");
  }
}

void check_shape(const DataView& x) {
  require(x.rows() >= 1 && x.rows() <= kMaxSide && x.columns() >= 1 && x.columns() <= kMaxSide,
          "X must have from 1 to ", kMaxSide, " rows and columns; got ", x.rows(), " by ",
          x.columns(), ".");
}

void check_targets(std::span<const double> targets, std::size_t rows) {
  require(targets.size() == rows && as_array(targets).allFinite(),
          "y must have one finite value for each of the ", rows, " rows.");
}

void check_values(const DataView& x) {
  if (x.is_sparse()) check_structure(x.sparse());
  const auto values = x.values();
  if ((as_array(values) * 0).sum() == 0) return;  // Zero times infinity is NaN.
  const double bad = *std::ranges::find_if(values, [](double v) { return !std::isfinite(v); });
  require(!std::isnan(bad), "Input X contains NaN. Put TableEncoder or an imputer before the SVM.");
  throw std::invalid_argument("Input X contains infinity or a value too large for float64.");
}

void check_weights(std::span<const double> weights, std::size_t rows) {
  require(weights.empty() || weights.size() == rows,
          "sample_weight must have one value for each of the ", rows, " rows; got ", weights.size(),
          ".");
  for (const double weight : weights) {
    require(weight >= 0 && std::isfinite(weight),
            "sample_weight must be finite and not negative; got ", weight, ".");
  }
}

void check_training_rows(const DataView& x, std::span<const double> weights) {
  check_shape(x);
  check_values(x);
  check_weights(weights, x.rows());
}

void check_query_shape(const DataView& x, std::size_t features, std::size_t bytes_per_row) {
  require(x.columns() == features, "X must have ", features, " features; got ", x.columns(), ".");
  require_memory(static_cast<double>(x.rows()) * static_cast<double>(bytes_per_row),
                 "This prediction", "Pass fewer rows at a time.");
}

void check_queries(const DataView& x, std::size_t features, std::size_t bytes_per_row) {
  check_query_shape(x, features, bytes_per_row);
  check_values(x);
}

std::size_t check_labels(std::span<const Index> labels, std::size_t rows) {
  require(labels.size() == rows, "y must have one label for each of the ", rows, " rows; got ",
          labels.size(), ".");
  constexpr Index limit = 1 << 20;
  const Index largest = std::ranges::max(labels);
  require(largest < limit, "Labels must count from 0 and stay below ", limit, "; got ", largest,
          ".");
  return std::size_t{largest} + 1;
}

}  // namespace swarmsvm

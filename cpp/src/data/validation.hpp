// Checks on the data that a public call receives.
#pragma once

#include <cstddef>
#include <span>

#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

/// The most rows, and the most columns: few enough for an Index.
inline constexpr std::size_t kMaxSide = std::size_t{1} << 30;

/// At least one row and column, and at most kMaxSide.
void check_shape(const DataView& x);

void check_structure(const SparseView& x);

/// The values are finite, and a sparse matrix is well formed.
void check_values(const DataView& x);

/// One finite value per row.
void check_targets(std::span<const double> targets, std::size_t rows);

/// None, or one per row, finite and not negative.
void check_weights(std::span<const double> weights, std::size_t rows);

/// The shape, the values and the weights.
void check_training_rows(const DataView& x, std::span<const double> weights);

/// The width of rows to predict, and the memory for `bytes_per_row` of results.
void check_query_shape(const DataView& x, std::size_t features, std::size_t bytes_per_row);

/// Those, and the values.
void check_queries(const DataView& x, std::size_t features, std::size_t bytes_per_row);

/// Returns the number of classes: the largest label plus one.
std::size_t check_labels(std::span<const Index> labels, std::size_t rows);

}  // namespace swarmsvm

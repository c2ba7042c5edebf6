// Checks on the data that a public call receives.
#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

/// At least one row and column, and few enough of each for an Index.
void check_shape(MatrixView x);

void check_finite(MatrixView x);

/// None, or one per row, finite and not negative.
void check_weights(std::span<const double> weights, std::size_t rows);

/// Returns the number of classes: the largest label plus one.
std::size_t check_labels(std::span<const Index> labels, std::size_t rows);

/// A row's weight, where no weights mean 1.
[[nodiscard]] inline double weight_of(std::span<const double> weights, std::size_t row) {
  return weights.empty() ? 1 : weights[row];
}

/// 0, 1, ..., count - 1.
[[nodiscard]] inline std::vector<Index> all_indices(std::size_t count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace swarmsvm

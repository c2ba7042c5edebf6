// Lists with an entry for each row.
#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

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

// The sums from which the columns' means and variances follow.
#pragma once

#include <cstddef>

namespace swarmsvm::compute::SWARMSVM_LEVEL {

/// The compiler makes vectors of this loop.
inline void add_moments(const double* row, std::size_t size, double weight, const double* center,
                        double* __restrict totals, double* __restrict sums,
                        double* __restrict squares) {
  for (std::size_t f = 0; f < size; ++f) {
    const bool is_present = __builtin_isnan(row[f]) == 0;
    const double difference = row[f] - center[f];
    const double deviation = is_present ? difference : 0;
    totals[f] += is_present ? weight : 0;
    sums[f] += weight * deviation;
    squares[f] += weight * deviation * deviation;
  }
}

}  // namespace swarmsvm::compute::SWARMSVM_LEVEL

// The tally of a duel between two classes.
#pragma once

#include <cstddef>

namespace swarmsvm::compute::SWARMSVM_LEVEL {

/// The compiler makes vectors of this loop.
inline void add_votes(const double* values, std::size_t size, double* __restrict first_votes,
                      double* __restrict second_votes, double* __restrict first_sums,
                      double* __restrict second_sums) {
  for (std::size_t i = 0; i < size; ++i) {
    const bool first_wins = values[i] > 0;
    first_votes[i] += first_wins ? 1.0 : 0.0;
    second_votes[i] += first_wins ? 0.0 : 1.0;
    first_sums[i] += values[i];
    second_sums[i] -= values[i];
  }
}

}  // namespace swarmsvm::compute::SWARMSVM_LEVEL

// Counting the training rows of naive Bayes.
#pragma once

#include <cstddef>
#include <span>

#include "runtime/run.hpp"
#include "swarmsvm/naive_bayes.hpp"

namespace swarmsvm {

struct BayesData {
  MatrixView x;
  std::span<const Index> labels;
  std::size_t classes;
  std::span<const double> weights;
  std::span<const Index> categorical;
};

/// Checks all but the values of x, which count_rows does.
void check_data(const BayesData& data);

/// The result does not depend on the threads.
[[nodiscard]] NaiveBayesCounts count_rows(const BayesData& data, std::span<const Index> rows,
                                          Run& run);

/// The counts of two sets of rows together.
[[nodiscard]] NaiveBayesCounts merge(const NaiveBayesCounts& first, const NaiveBayesCounts& second);

/// Throws std::invalid_argument unless the parts fit together.
void check_counts(const NaiveBayesCounts& counts);

/// Of one column: the weight of its values, their mean, and their summed squared deviations.
struct Moments {
  double total = 0;
  double mean = 0;
  double squares = 0;

  void add(const Moments& other);
};

[[nodiscard]] inline Moments moments_at(const NaiveBayesCounts& counts, std::size_t cell) {
  return {counts.totals[cell], counts.means[cell], counts.squares[cell]};
}

}  // namespace swarmsvm

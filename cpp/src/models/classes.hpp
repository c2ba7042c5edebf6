// The classes of a training set and their weights, for every classifier that has class weights.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

struct ClassWeighting {
  /// By label; empty for 1.
  std::span<const double> factors;
  /// Takes rows / (classes * its rows) instead.
  bool balances = false;
};

/// Throws std::invalid_argument unless the factors are none, or one for each class.
void check_class_weights(std::span<const double> factors, std::size_t classes);

/// The factor of each class, given how many training rows of any weight each has.
[[nodiscard]] std::vector<double> class_factors(const ClassWeighting& weighting,
                                                std::span<const double> class_sizes);

/// Throws std::invalid_argument unless two classes or more take part.
void check_class_count(std::size_t count);

/// The classes that have any weight.
struct Classes {
  std::vector<Index> labels;
  std::vector<double> factors;
  std::vector<std::vector<Index>> rows;
  /// By row: its weight times its class's factor.
  std::vector<double> costs;
};

/// Labels are below `count`. Throws std::invalid_argument unless two classes or more take part.
[[nodiscard]] Classes gather_classes(std::span<const Index> labels, std::size_t count,
                                     std::span<const double> weights,
                                     const ClassWeighting& weighting);

}  // namespace swarmsvm

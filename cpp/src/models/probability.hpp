// From decision values to class probabilities.
#pragma once

#include <cstddef>
#include <span>

namespace swarmsvm {

/// P(positive) = 1 / (1 + exp(slope * value + offset)).
struct Sigmoid {
  double slope;
  double offset;

  [[nodiscard]] double operator()(double value) const;
};

/// Platt's regularised maximum likelihood. The first `positives` values belong to the positive
/// class. The slope is always negative: a larger value never means a smaller probability.
[[nodiscard]] Sigmoid fit_sigmoid(std::span<const double> values, std::span<const double> weights,
                                  std::size_t positives);

/// The class probabilities that best agree with pairwise ones, given in class_pairs order (the
/// second method of Wu, Lin and Weng, JMLR 2004).
void couple_pairs(std::span<const double> pairwise, std::span<double> probabilities);

}  // namespace swarmsvm

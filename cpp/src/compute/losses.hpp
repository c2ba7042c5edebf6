// Losses of a classifier, from the margins of each row's rival classes.
#pragma once

#include <cstddef>

#include "compute/simd.hpp"

namespace swarmsvm::compute::SWARMSVM_LEVEL {

/// The Brier score is the sum over the classes of (probability - [it is the row's class])^2.
template <bool IsBrier>
float margin_loss(const float* margins, std::size_t rivals, const float* weights,
                  std::size_t size) {
  Vec<float> total{};
  for (std::size_t i = 0; i < size; i += kLanes<float>) {
    Vec<float> top{};
    for (std::size_t r = 0; r < rivals; ++r) top = larger(top, load(margins + r * size + i));
    if constexpr (IsBrier) {
      // Odds below 2^-30 count as that, which keeps their squares from being subnormal.
      const auto odds_of = [top](Vec<float> margin) {
        return exp2_negative<float>(smaller(top - margin, splat(30.0F)));
      };
      Vec<float> sum{};
      Vec<float> squares{};
      for (std::size_t r = 0; r < rivals; ++r) {
        const auto odds = odds_of(load(margins + r * size + i));
        sum += odds;
        squares = multiply_add(odds, odds, squares);
      }
      const auto all = sum + odds_of(Vec<float>{});
      total = multiply_add(load(weights + i), multiply_add(sum, sum, squares) / (all * all), total);
    } else {
      total += top > 0 ? load(weights + i) : Vec<float>{};
    }
  }
  return reduce<float>(total, [](auto a, auto b) { return a + b; });
}

}  // namespace swarmsvm::compute::SWARMSVM_LEVEL

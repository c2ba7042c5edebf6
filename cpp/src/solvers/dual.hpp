// The quadratic program behind every SVM, in signed multipliers beta_i = y_i alpha_i:
//
//     maximise   target'beta - beta'K beta / 2
//     subject to lower <= beta <= upper, and sum(beta) keeping its starting value.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

/// A feasible point of the problem, or of its restriction to some rows.
struct Dual {
  std::vector<double> lower;
  std::vector<double> upper;
  std::vector<double> beta;
  /// target - K beta, padded for the compute layer.
  std::vector<double> gradient;

  [[nodiscard]] std::size_t size() const { return beta.size(); }
  [[nodiscard]] bool can_rise(std::size_t i) const { return beta[i] < upper[i]; }
  [[nodiscard]] bool can_fall(std::size_t i) const { return beta[i] > lower[i]; }
  [[nodiscard]] bool is_free(std::size_t i) const {
    return static_cast<bool>(static_cast<int>(can_rise(i)) & static_cast<int>(can_fall(i)));
  }

  void resize(std::size_t size);

  /// The problem on some rows of `whole`, with the others held where they are.
  void assign_part(const Dual& whole, std::span<const Index> rows);
};

/// The point is optimal when no row that can rise has a larger gradient than one that can fall.
struct Extremes {
  double top;     ///< The largest gradient of a row that can rise.
  double bottom;  ///< The smallest gradient of a row that can fall.

  [[nodiscard]] double gap() const { return top - bottom; }
};

[[nodiscard]] Extremes find_extremes(const Dual& dual);

void list_free(const Dual& dual, std::vector<Index>& rows);

/// The multiplier of the equality: the mean gradient of the free rows or, with none, the middle of
/// the interval that optimality allows.
[[nodiscard]] double find_bias(const Dual& dual);

}  // namespace swarmsvm

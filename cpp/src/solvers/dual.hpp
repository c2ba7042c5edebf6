// The quadratic program behind every SVM, in signed multipliers beta_i = y_i alpha_i:
//
//     maximise   target'beta - epsilon * sum(|beta|) - beta'K beta / 2
//     subject to lower <= beta <= upper, and sum(beta) keeping its starting value.
//
// One bound of each row is zero. So a row lies on the positive or the negative side, and there
// |beta| is linear.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

enum class Sides : std::uint8_t {
  /// Rows keep their sides.
  fixed,
  /// A row at zero may change sides, as in regression.
  open,
  /// Each side keeps its own sum, as in the nu forms. Epsilon is then the multiplier of that second
  /// equality, and is found with the solution.
  separate,
};

/// A feasible point of the problem, or of its restriction to some rows.
struct Dual {
  std::vector<double> lower;
  std::vector<double> upper;
  std::vector<double> beta;
  /// target - epsilon * sign - K beta, padded for the compute layer.
  std::vector<double> gradient;
  Sides sides = Sides::fixed;
  double epsilon = 0;

  [[nodiscard]] std::size_t size() const { return beta.size(); }
  [[nodiscard]] double sign(std::size_t i) const { return upper[i] > 0 ? 1 : -1; }
  [[nodiscard]] bool can_rise(std::size_t i) const { return beta[i] < upper[i]; }
  [[nodiscard]] bool can_fall(std::size_t i) const { return beta[i] > lower[i]; }
  [[nodiscard]] bool is_free(std::size_t i) const {
    return static_cast<bool>(static_cast<int>(can_rise(i)) & static_cast<int>(can_fall(i)));
  }

  /// Rows trade only within their group, to keep its sum.
  [[nodiscard]] std::size_t groups() const { return sides == Sides::separate ? 2 : 1; }
  [[nodiscard]] std::size_t group(std::size_t i) const {
    return sides == Sides::separate && upper[i] > 0 ? 1 : 0;
  }

  void resize(std::size_t size);

  /// The problem on some rows of `whole`, with the others held where they are, and on their sides.
  void assign_part(const Dual& whole, std::span<const Index> rows);
};

/// The point is optimal when no row that can rise has a larger gradient than one that can fall.
struct Extremes {
  double top;     ///< The largest gradient of a row that can rise.
  double bottom;  ///< The smallest gradient of a row that can fall.

  [[nodiscard]] double gap() const { return top - bottom; }
  [[nodiscard]] double middle() const;
};

[[nodiscard]] Extremes find_extremes(const Dual& dual);

/// Makes the gap of find_extremes that of the whole problem: turns each open row at zero to the
/// side where it could gain, or sets epsilon so that the gradients of separate sides line up.
void settle_sides(Dual& dual);

void list_free(const Dual& dual, std::vector<Index>& rows);

/// The multipliers of the equalities at a solution.
struct Offsets {
  double bias;
  double epsilon;
};

/// Each is from the mean gradient of the free rows or, with none, from the middle of the interval
/// that optimality allows.
[[nodiscard]] Offsets find_offsets(const Dual& dual);

}  // namespace swarmsvm

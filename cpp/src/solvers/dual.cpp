#include "solvers/dual.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "compute/dispatch.hpp"
#include "data/eigen_views.hpp"
#include "runtime/constants.hpp"

namespace swarmsvm {
namespace {

constexpr Extremes kNoRows{.top = -kInfinity, .bottom = kInfinity};

void include(Extremes& extremes, double gradient, bool can_rise, bool can_fall) {
  // A lookup, because a branch would be mispredicted.
  static constexpr std::array<double, 2> barrier = {kInfinity, 0};
  extremes.top = std::max(extremes.top, gradient - barrier[static_cast<std::size_t>(can_rise)]);
  extremes.bottom =
      std::min(extremes.bottom, gradient + barrier[static_cast<std::size_t>(can_fall)]);
}

/// Includes the move that an open row at zero could make on its other side.
void include_other_side(Extremes& extremes, const Dual& dual, std::size_t i) {
  if (dual.sides != Sides::open || dual.beta[i] != 0) return;
  include(extremes, dual.gradient[i] + 2 * dual.epsilon * dual.sign(i), dual.lower[i] < 0,
          dual.upper[i] > 0);
}

}  // namespace

void Dual::resize(std::size_t size) {
  lower.resize(size);
  upper.resize(size);
  beta.resize(size);
  gradient.assign(compute::padded(size), 0.0);
}

void Dual::assign_part(const Dual& whole, std::span<const Index> rows) {
  resize(rows.size());
  sides = whole.sides == Sides::open ? Sides::fixed : whole.sides;
  epsilon = whole.epsilon;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    lower[i] = whole.lower[rows[i]];
    upper[i] = whole.upper[rows[i]];
    beta[i] = whole.beta[rows[i]];
    gradient[i] = whole.gradient[rows[i]];
  }
}

double Extremes::middle() const {
  if (std::isinf(top)) return std::isinf(bottom) ? 0 : bottom;
  return std::isinf(bottom) ? top : (top + bottom) / 2;
}

Extremes find_extremes(const Dual& dual) {
  Extremes extremes = kNoRows;
  for (std::size_t i = 0; i < dual.size(); ++i) {
    include(extremes, dual.gradient[i], dual.can_rise(i), dual.can_fall(i));
  }
  return extremes;
}

void settle_sides(Dual& dual) {
  if (dual.sides == Sides::fixed) return;
  std::array<Extremes, 2> extremes = {kNoRows, kNoRows};
  for (std::size_t i = 0; i < dual.size(); ++i) {
    include(extremes[dual.group(i)], dual.gradient[i], dual.can_rise(i), dual.can_fall(i));
    include_other_side(extremes[0], dual, i);
  }
  if (dual.sides == Sides::separate) {
    const double change = (extremes[1].middle() - extremes[0].middle()) / 2;
    dual.epsilon += change;
    for (std::size_t i = 0; i < dual.size(); ++i) dual.gradient[i] -= change * dual.sign(i);
    return;
  }
  const double middle = extremes[0].middle();
  for (std::size_t i = 0; i < dual.size(); ++i) {
    const double sign = dual.sign(i);
    const bool is_turned_away = sign * (dual.gradient[i] - middle) + dual.epsilon < 0;
    if (!is_turned_away || dual.beta[i] != 0 || dual.lower[i] == dual.upper[i]) continue;
    dual.gradient[i] += 2 * dual.epsilon * sign;
    dual.lower[i] = -std::exchange(dual.upper[i], -dual.lower[i]);
  }
}

void list_free(const Dual& dual, std::vector<Index>& rows) {
  rows.resize(dual.size());
  std::size_t count = 0;
  for (Index i = 0; i < dual.size(); ++i) {
    rows[count] = i;
    count += static_cast<std::size_t>(dual.is_free(i));
  }
  rows.resize(count);
}

Offsets find_offsets(const Dual& dual) {
  // Rounding in the sum can leave a multiplier a hair off its bound, which does not make it free.
  const double largest = as_array(dual.beta).abs().maxCoeff();
  const auto hair = [&](std::size_t i) {
    return 1e-10 * std::min(dual.upper[i] - dual.lower[i], largest);
  };
  const auto rises = [&](std::size_t i) { return dual.beta[i] + hair(i) < dual.upper[i]; };
  const auto falls = [&](std::size_t i) { return dual.beta[i] - hair(i) > dual.lower[i]; };
  const auto level_of = [&](std::size_t group) {
    double sum = 0;
    double count = 0;
    for (std::size_t i = 0; i < dual.size(); ++i) {
      if (!dual.is_free(i) || dual.group(i) != group || !rises(i) || !falls(i)) continue;
      sum += dual.gradient[i];
      ++count;
    }
    if (count > 0) return sum / count;
    Extremes extremes = kNoRows;
    for (std::size_t i = 0; i < dual.size(); ++i) {
      if (dual.group(i) == group) include(extremes, dual.gradient[i], rises(i), falls(i));
      include_other_side(extremes, dual, i);
    }
    return extremes.middle();
  };
  const double low = level_of(0);
  const double high = dual.groups() == 2 ? level_of(1) : low;
  return {.bias = (low + high) / 2, .epsilon = dual.epsilon + (high - low) / 2};
}

}  // namespace swarmsvm

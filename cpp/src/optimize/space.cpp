#include "optimize/space.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/checks.hpp"

namespace swarmsvm {
namespace {

/// The ends of the interval that is divided evenly. An integer owns the stretch that rounds to it.
std::pair<double, double> ends_of(const Coordinate& c) {
  const double margin = c.is_integer ? 0.5 : 0;
  if (c.is_log) return {std::log(c.low - margin), std::log(c.high + margin)};
  return {c.low - margin, c.high + margin};
}

}  // namespace

void check_space(const SearchSpace& space) {
  for (const Coordinate& c : space.coordinates) {
    if (!c.quantiles.empty()) {
      require(c.quantiles.size() >= 2 && std::ranges::is_sorted(c.quantiles) &&
                  std::ranges::all_of(c.quantiles, [](double q) { return std::isfinite(q); }),
              "A distribution's quantiles must be two or more finite, ascending numbers.");
      continue;
    }
    require(std::isfinite(c.low) && std::isfinite(c.high) && c.low <= c.high,
            "A range must be finite, with low <= high; got (", c.low, ", ", c.high, ").");
    require(!c.is_log || c.low > 0, "A log-scaled range must start above 0; got ", c.low, ".");
    require(!c.is_integer || (c.low == std::floor(c.low) && c.high == std::floor(c.high)),
            "An integer range must have whole ends; got (", c.low, ", ", c.high, ").");
  }
  require(space.min_ones <= std::min(space.bits, space.max_ones), "A mask of ", space.bits,
          " bits cannot have at least ", space.min_ones, " and at most ", space.max_ones, " set.");
  require(!space.start || (space.start->values.size() == space.coordinates.size() &&
                           space.start->bits.size() == space.bits),
          "The start must have a value for every coordinate and bit.");
}

double value_at(const Coordinate& c, double unit) {
  if (!c.quantiles.empty()) {
    const double rank = unit * static_cast<double>(c.quantiles.size() - 1);
    if (c.is_integer) return c.quantiles[static_cast<std::size_t>(std::round(rank))];
    const std::size_t below = std::min(static_cast<std::size_t>(rank), c.quantiles.size() - 2);
    return std::lerp(c.quantiles[below], c.quantiles[below + 1], rank - static_cast<double>(below));
  }
  if (unit <= 0 || unit >= 1) return unit <= 0 ? c.low : c.high;
  const auto [low, high] = ends_of(c);
  const double value = c.is_log ? std::exp(std::lerp(low, high, unit)) : std::lerp(low, high, unit);
  return std::clamp(c.is_integer ? std::floor(value + 0.5) : value, c.low, c.high);
}

double unit_of(const Coordinate& c, double value) {
  if (!c.quantiles.empty()) {
    const auto rank = std::ranges::lower_bound(c.quantiles, value) - c.quantiles.begin();
    return std::min(1.0, static_cast<double>(rank) / static_cast<double>(c.quantiles.size() - 1));
  }
  const auto [low, high] = ends_of(c);
  value = std::clamp(value, c.low, c.high);
  return high > low ? ((c.is_log ? std::log(value) : value) - low) / (high - low) : 0.5;
}

}  // namespace swarmsvm

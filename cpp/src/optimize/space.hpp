// The map between the unit cube and a search space.
#pragma once

#include "swarmsvm/optimize.hpp"

namespace swarmsvm {

void check_space(const SearchSpace& space);

[[nodiscard]] double value_at(const Coordinate& coordinate, double unit);

/// The inverse of value_at, for a value that is first moved into the range.
[[nodiscard]] double unit_of(const Coordinate& coordinate, double value);

}  // namespace swarmsvm

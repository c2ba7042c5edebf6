// Lays points out as the tiles read their columns.
#pragma once

#include <algorithm>
#include <cstddef>

#include "compute/dispatch.hpp"

namespace swarmsvm::compute {

[[nodiscard]] constexpr std::size_t panel_size(std::size_t points, std::size_t features) {
  return padded(points, kPanel) * features;
}

/// Fills panel_size() values from coordinate(point, feature), and the padding with zeros.
template <class Real, class Coordinate>
void fill_panels(std::size_t points, std::size_t features, Real* panels, Coordinate coordinate) {
  if (points % kPanel != 0) {
    std::fill_n(panels + points / kPanel * kPanel * features, kPanel * features, Real{0});
  }
  for (std::size_t p = 0; p < points; ++p) {
    Real* const lane = panels + p / kPanel * kPanel * features + p % kPanel;
    for (std::size_t f = 0; f < features; ++f) lane[f * kPanel] = coordinate(p, f);
  }
}

}  // namespace swarmsvm::compute

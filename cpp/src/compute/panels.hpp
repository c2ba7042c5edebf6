// Lays points out as the tiles read their columns.
#pragma once

#include <algorithm>
#include <array>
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
  // Every point of a panel writes to each of its cache lines, so a few lines are finished at a
  // time.
  constexpr std::size_t slice = 128;
  for (std::size_t start = 0; start < points; start += kPanel) {
    for (std::size_t first = 0; first < features; first += slice) {
      const std::size_t end = std::min(first + slice, features);
      std::size_t p = start;
      // Four points side by side let the compiler transpose with vectors.
      for (; p + 4 <= std::min(start + kPanel, points); p += 4) {
        Real* __restrict const lanes = panels + start * features + (p - start);
        for (std::size_t f = first; f < end; ++f) {
          const std::array<Real, 4> four = {coordinate(p, f), coordinate(p + 1, f),
                                            coordinate(p + 2, f), coordinate(p + 3, f)};
          for (std::size_t k = 0; k < four.size(); ++k) lanes[f * kPanel + k] = four[k];
        }
      }
      for (; p < std::min(start + kPanel, points); ++p) {
        Real* const lane = panels + start * features + (p - start);
        for (std::size_t f = first; f < end; ++f) lane[f * kPanel] = coordinate(p, f);
      }
    }
  }
}

}  // namespace swarmsvm::compute

// Which rows of a problem to solve next.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "solvers/dual.hpp"

namespace swarmsvm {

inline constexpr std::size_t kMaxDirectRows = 2048;

/// Whether SMO may run on all of a square block, which must then fit in the cache.
[[nodiscard]] constexpr bool needs_whole_block(std::size_t rows) { return rows <= kMaxDirectRows; }

class WorkingSetChooser {
 public:
  /// Lists fewer rows than the problem has, ascending, or none if SMO should take them all. Returns
  /// the gap to which they are worth solving. `turn` varies the choice among equals.
  double choose(const Dual& dual, Extremes extremes, bool shrinks, std::size_t turn,
                std::vector<Index>& chosen);

 private:
  std::size_t mark_free(const Dual& dual, std::size_t free, std::size_t turn);

  /// Marks the `count` rows that violate most in one direction, and returns the least one's gradient.
  double mark_worst(const Dual& dual, bool rising, std::size_t count, double otherwise);

  std::vector<Index> recent_;
  std::vector<Index> candidates_;
  std::vector<double> sample_;
  std::vector<std::pair<double, Index>> ranked_;
  std::vector<std::uint8_t> is_chosen_;
};

}  // namespace swarmsvm

// Which rows of a problem to solve next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "compute/routines.hpp"
#include "solvers/dual.hpp"

namespace swarmsvm {

inline constexpr std::size_t kMaxDirectRows = 2048;
static_assert(kMaxDirectRows <= compute::kMaxSmoRows);

/// Whether SMO may run on all of a square block, which must then fit in the cache.
[[nodiscard]] constexpr bool needs_whole_block(std::size_t rows) { return rows <= kMaxDirectRows; }

struct ChoiceOptions {
  bool shrinks;
  /// Whether a working set costs so much to set up that SMO should take all rows if it can.
  bool prefers_all;
  /// Varies the choice among equals.
  std::size_t turn;
};

class WorkingSetChooser {
 public:
  /// Replaces the last choice, if any, with fewer rows than the problem has, ascending, or with
  /// none if SMO should take them all. Returns the gap to which they are worth solving.
  double choose(const Dual& dual, Extremes extremes, ChoiceOptions options,
                std::vector<Index>& chosen);

 private:
  void mark_free(const Dual& dual, std::size_t free, std::size_t turn);

  /// Marks the `count` rows that violate most in one direction, and returns the least one's
  /// gradient.
  double mark_worst(const Dual& dual, bool rising, std::size_t count, double otherwise);

  std::vector<Index> recent_;  ///< The free rows of the last choice.
  std::vector<Index> candidates_;
  std::vector<double> sample_;
  std::vector<std::pair<double, Index>> ranked_;
  std::vector<std::uint8_t> is_chosen_;
};

}  // namespace swarmsvm

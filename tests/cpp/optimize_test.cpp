#include "swarmsvm/optimize.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

namespace swarmsvm {
namespace {

/// Least at (0.5, 10, 3) with no bit set.
std::vector<double> bowl(std::span<const Proposal> proposals) {
  std::vector<double> losses;
  for (const auto& [point, cutoff] : proposals) {
    const auto& x = point.values;
    losses.push_back(std::pow(x[0] - 0.5, 2) + std::pow(std::log10(x[1]) - 1, 2) +
                     std::abs(x[2] - 3) + static_cast<double>(std::ranges::count(point.bits, 1)));
  }
  return losses;
}

SearchSpace mixed_space() { return {{{-2, 2}, {1e-3, 1e3, true}, {0, 9, false, true}}, 4}; }

TEST(Optimize, SwarmsFindTheMinimumOfAMixedSpace) {
  for (const Method& method : {Method(Bat{}), Method(ParticleSwarm{})}) {
    const Minimum minimum = minimize(bowl, *Optimizer::make(method, mixed_space(), 1), {3000});
    EXPECT_LT(minimum.loss, 1e-3);
    EXPECT_EQ(minimum.evaluations, 3000);
    EXPECT_TRUE(std::ranges::is_sorted(minimum.history, std::greater{}));
  }
}

TEST(Optimize, AGridTriesEveryCombination) {
  EXPECT_EQ(minimize(bowl, *Optimizer::make(GridSearch{3}, mixed_space(), 0), {}).evaluations,
            3 * 3 * 10 * 16);
}

TEST(Optimize, AReversedRangeThrows) {
  EXPECT_THROW((void)Optimizer::make(Bat{}, {{{1, 0}}}, 0), std::invalid_argument);
}

}  // namespace
}  // namespace swarmsvm

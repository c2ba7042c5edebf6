#include "optimize/population.hpp"

#include <algorithm>
#include <cmath>

#include "optimize/space.hpp"
#include "runtime/checks.hpp"
#include "runtime/machine.hpp"

namespace swarmsvm {

Population::Population(SearchSpace space, std::size_t members, std::uint64_t seed)
    : space_(std::move(space)), members_(static_cast<Eigen::Index>(members)), random_(seed) {
  require_between("population", static_cast<double>(members), 1, 1e6);
  require_memory(80 * static_cast<double>(members) * static_cast<double>(reals() + bits()),
                 "The population", "Make it smaller.");
}

Eigen::ArrayXXd Population::draw(Eigen::Index rows, Eigen::Index columns) {
  Eigen::ArrayXXd draws(rows, columns);
  for (double& value : draws.reshaped()) value = random_.uniform();
  return draws;
}

Eigen::ArrayXXd Population::scatter(bool uses_start) {
  Eigen::ArrayXXd positions = draw(reals() + bits(), members_);
  positions.bottomRows(bits()) = (positions.bottomRows(bits()) < 0.5).cast<double>();
  if (uses_start && space_.start) {
    double* first = positions.data();
    for (std::size_t c = 0; c < space_.coordinates.size(); ++c, ++first) {
      const double value = space_.start->values[c];
      if (!std::isnan(value)) *first = unit_of(space_.coordinates[c], value);
    }
    std::ranges::transform(space_.start->bits, first,
                           [](std::uint8_t bit) { return bit != 0 ? 1.0 : 0.0; });
  }
  return positions;
}

Eigen::ArrayXXd Population::fly(const Eigen::ArrayXXd& positions, Eigen::ArrayXXd& velocity,
                                double bit_limit) {
  constexpr double real_limit = 0.2;  // Without one, the published settings diverge.
  auto real_velocity = velocity.topRows(reals());
  auto bit_velocity = velocity.bottomRows(bits());
  real_velocity = real_velocity.max(-real_limit).min(real_limit);
  bit_velocity = bit_velocity.max(-bit_limit).min(bit_limit);
  Eigen::ArrayXXd next(positions.rows(), members_);
  next.topRows(reals()) = positions.topRows(reals()) + real_velocity;
  next.bottomRows(bits()) =
      (draw(bits(), members_) * (1 + (-bit_velocity).exp()) < 1).cast<double>();
  return next;
}

void Population::repair_mask(Eigen::Ref<Eigen::ArrayXd> mask,
                             const Eigen::Ref<const Eigen::ArrayXd>& preference) {
  const auto ones = static_cast<std::size_t>(mask.sum());
  const std::size_t wanted = std::clamp(ones, space_.min_ones, space_.max_ones);
  if (ones == wanted) return;
  const double surplus_bit = ones > wanted ? 1 : 0;
  std::vector<std::pair<double, Eigen::Index>> choices;
  for (Eigen::Index bit = 0; bit < mask.size(); ++bit) {
    if (mask[bit] != surplus_bit) continue;
    choices.emplace_back((2 * surplus_bit - 1) * preference[bit] + random_.uniform(), bit);
  }
  const auto changes = static_cast<std::ptrdiff_t>(std::max(ones, wanted) - std::min(ones, wanted));
  std::ranges::nth_element(choices, choices.begin() + changes);
  for (const auto& [key, bit] : std::span(choices.begin(), choices.begin() + changes)) {
    mask[bit] = 1 - surplus_bit;
  }
}

std::vector<Proposal> Population::settle(Eigen::ArrayXXd& positions,
                                         const Eigen::ArrayXXd& preference,
                                         const Eigen::ArrayXd& cutoffs) {
  positions = positions.max(0.0).min(1.0);
  std::vector<Proposal> proposals;
  for (Eigen::Index m = 0; m < members_; ++m) {
    repair_mask(positions.col(m).tail(bits()), preference.col(m).tail(bits()));
    auto& [point, cutoff] = proposals.emplace_back();
    const double* unit = positions.col(m).data();
    for (const Coordinate& coordinate : space_.coordinates) {
      point.values.push_back(value_at(coordinate, *unit++));
    }
    point.bits.resize(space_.bits);
    for (std::uint8_t& bit : point.bits) bit = static_cast<std::uint8_t>(*unit++);
    cutoff = cutoffs[m];
  }
  return proposals;
}

}  // namespace swarmsvm

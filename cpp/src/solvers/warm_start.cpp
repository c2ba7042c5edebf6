#include "solvers/warm_start.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace swarmsvm {

HintWriter::HintWriter(const Dual& dual) : dual_(&dual), bias_(find_offsets(dual).bias) {
  std::size_t free = 0;
  std::size_t support = 0;
  for (std::size_t i = 0; i < dual.size(); ++i) {
    free += dual.is_free(i);
    support += dual.beta[i] != 0;
    largest_ = std::max(largest_, std::abs(dual.beta[i]));
  }
  are_most_bounded_ = support > 2 * free;
}

RowHint HintWriter::trained(std::size_t i) const {
  const Dual& dual = *dual_;
  const double bound = std::max(dual.upper[i], -dual.lower[i]);
  if (bound == 0) return {};
  return {dual.beta[i] / bound, static_cast<float>(std::abs(dual.gradient[i] - bias_))};
}

RowHint HintWriter::held_out(double residual) const {
  // Where most multipliers are free, a bound is far above what the row will need.
  const double share = are_most_bounded_ ? 1 : 0;
  return {residual > 0 ? share : -share, static_cast<float>(std::abs(residual))};
}

void start_from_hints(DualProblem& problem, std::span<const RowHint> hints, double limit,
                      const DualProblem* same_kernel) {
  Dual& dual = problem.dual;
  const auto clamp = [&](std::size_t i, double value) {
    return std::min(std::max(value, std::max(dual.lower[i], -limit)),
                    std::min(dual.upper[i], limit));
  };
  double excess = 0;
  for (std::size_t i = 0; i < dual.size(); ++i) {
    dual.beta[i] = clamp(i, hints[i].share * std::max(dual.upper[i], -dual.lower[i]));
    excess += dual.beta[i];
  }
  std::vector<std::pair<float, Index>> movable(dual.size());
  std::size_t count = 0;
  for (Index i = 0; i < dual.size(); ++i) {
    movable[count] = {hints[i].certainty, i};
    count += clamp(i, dual.beta[i] - excess) != dual.beta[i];
  }
  movable.resize(count);
  // Zero is within every bound, so there is always room. A few rows are nearly always enough.
  for (std::span rest(movable); excess != 0 && !rest.empty();) {
    const std::size_t batch = std::min(rest.size(), 8 + movable.size() - rest.size());
    std::ranges::partial_sort(rest, rest.begin() + static_cast<std::ptrdiff_t>(batch), {},
                              &std::pair<float, Index>::first);
    for (const auto& [certainty, i] : rest.first(batch)) {
      const double wanted = dual.beta[i] - excess;
      dual.beta[i] = clamp(i, wanted);
      excess = dual.beta[i] - wanted;
    }
    rest = rest.subspan(batch);
  }

  problem.unapplied.clear();
  // Most of the way is quicker in float32, even where the last steps will need float64.
  if (same_kernel == nullptr || same_kernel->precision != Precision::float32) {
    problem.precision.reset();
    return;
  }
  dual.gradient = same_kernel->dual.gradient;
  problem.precision = same_kernel->precision;
  problem.unapplied.assign(dual.size(), std::identity{},
                           [&](Index i) { return same_kernel->dual.beta[i] - dual.beta[i]; });
}

}  // namespace swarmsvm

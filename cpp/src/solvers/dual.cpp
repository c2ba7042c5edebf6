#include "solvers/dual.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compute/dispatch.hpp"

namespace swarmsvm {

void Dual::resize(std::size_t size) {
  lower.resize(size);
  upper.resize(size);
  beta.resize(size);
  gradient.assign(compute::padded(size), 0.0);
}

void Dual::assign_part(const Dual& whole, std::span<const Index> rows) {
  resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    lower[i] = whole.lower[rows[i]];
    upper[i] = whole.upper[rows[i]];
    beta[i] = whole.beta[rows[i]];
    gradient[i] = whole.gradient[rows[i]];
  }
}

Extremes find_extremes(const Dual& dual) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const double barrier[2] = {infinity, 0};  // A lookup, because a branch would be mispredicted.
  Extremes extremes{.top = -infinity, .bottom = infinity};
  for (std::size_t i = 0; i < dual.size(); ++i) {
    extremes.top = std::max(extremes.top, dual.gradient[i] - barrier[dual.can_rise(i)]);
    extremes.bottom = std::min(extremes.bottom, dual.gradient[i] + barrier[dual.can_fall(i)]);
  }
  return extremes;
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

double find_bias(const Dual& dual) {
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < dual.size(); ++i) {
    const auto is_free = static_cast<double>(dual.is_free(i));
    sum += is_free * dual.gradient[i];
    count += is_free;
  }
  if (count > 0) return sum / count;
  const auto [top, bottom] = find_extremes(dual);
  if (std::isinf(top) || std::isinf(bottom)) return std::isinf(top) ? bottom : top;
  return (top + bottom) / 2;
}

}  // namespace swarmsvm

#include "models/classes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/row_lists.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {

void check_class_weights(std::span<const double> factors, std::size_t classes) {
  require(factors.empty() || factors.size() >= classes,
          "class_weight must have a value for each of the ", classes, " classes; got ",
          factors.size(), ".");
  for (const double weight : factors) {
    require(weight >= 0 && std::isfinite(weight),
            "class_weight must be finite and not negative; got ", weight, ".");
  }
}

std::vector<double> class_factors(const ClassWeighting& weighting,
                                  std::span<const double> class_sizes) {
  std::vector<double> factors(weighting.factors.begin(), weighting.factors.end());
  factors.resize(class_sizes.size(), 1.0);
  if (weighting.balances) {
    const auto present = std::ranges::count_if(class_sizes, [](double size) { return size > 0; });
    const double mean =
        std::accumulate(class_sizes.begin(), class_sizes.end(), 0.0) / static_cast<double>(present);
    std::ranges::transform(class_sizes, factors.begin(),
                           [mean](double size) { return size > 0 ? mean / size : 0; });
  }
  return factors;
}

void check_class_count(std::size_t count) {
  require(count > 0,
          "Every row has zero weight: sample_weight and class_weight must leave 2 classes.");
  require(count > 1,
          "The number of classes must be 2 or more; got 1 class with a sample_weight and "
          "class_weight above zero.");
}

Classes gather_classes(std::span<const Index> labels, std::size_t count,
                       std::span<const double> weights, const ClassWeighting& weighting) {
  std::vector<double> sizes(count);
  std::vector<std::vector<Index>> rows(count);
  for (Index i = 0; i < labels.size(); ++i) {
    if (weight_of(weights, i) == 0) continue;
    ++sizes[labels[i]];
    rows[labels[i]].push_back(i);
  }
  const std::vector<double> factors = class_factors(weighting, sizes);
  Classes classes;
  for (Index c = 0; c < count; ++c) {
    if (rows[c].empty() || factors[c] == 0) continue;
    classes.labels.push_back(c);
    classes.factors.push_back(factors[c]);
    classes.rows.push_back(std::move(rows[c]));
  }
  check_class_count(classes.labels.size());
  classes.costs.resize(labels.size());
  for (Index i = 0; i < labels.size(); ++i)
    classes.costs[i] = weight_of(weights, i) * factors[labels[i]];
  return classes;
}

}  // namespace swarmsvm

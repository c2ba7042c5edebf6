#include "data/validation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/eigen_views.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {

void check_shape(MatrixView x) {
  constexpr std::size_t limit = std::numeric_limits<std::int32_t>::max();
  require(x.rows >= 1 && x.rows <= limit && x.columns >= 1 && x.columns <= limit,
          "X must have from 1 to ", limit, " rows and columns; got ", x.rows, " by ", x.columns, ".");
}

void check_finite(MatrixView x) {
  const std::span values(x.data, x.rows * x.columns);
  if ((as_array(values) * 0).sum() == 0) return;  // Zero times infinity is NaN.
  const double bad = *std::ranges::find_if(values, [](double v) { return !std::isfinite(v); });
  require(!std::isnan(bad), "Input X contains NaN. Put TableEncoder or an imputer before the SVM.");
  throw std::invalid_argument("Input X contains infinity or a value too large for float64.");
}

void check_weights(std::span<const double> weights, std::size_t rows) {
  require(weights.empty() || weights.size() == rows, "sample_weight must have one value for each of the ",
          rows, " rows; got ", weights.size(), ".");
  for (const double weight : weights) {
    require(weight >= 0 && std::isfinite(weight),
            "sample_weight must be finite and not negative; got ", weight, ".");
  }
}

std::size_t check_labels(std::span<const Index> labels, std::size_t rows) {
  require(labels.size() == rows, "y must have one label for each of the ", rows, " rows; got ",
          labels.size(), ".");
  constexpr Index limit = 1 << 20;
  const Index largest = std::ranges::max(labels);
  require(largest < limit, "Labels must count from 0 and stay below ", limit, "; got ", largest, ".");
  return std::size_t{largest} + 1;
}

}  // namespace swarmsvm

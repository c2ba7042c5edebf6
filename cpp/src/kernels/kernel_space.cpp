#include "kernels/kernel_space.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "data/eigen_views.hpp"
#include "data/rows.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {
namespace {

using compute::Formula;

/// Distances come from dot products where that saves much time, and where the points are so short
/// that little cancels. With gamma = "scale", their mean square is 1.44.
constexpr std::size_t kMinFeaturesToExpand = 24;
constexpr double kMaxMeanSquareToExpand = 3;
constexpr double kMaxSquareToExpand = 100;

/// With so few points and values, float32 would save no time worth its digits.
constexpr std::size_t kMaxPointsInFloat64 = 100;
constexpr std::size_t kMaxValuesInFloat64 = 100'000;

Formula formula_of(const Kernel& kernel) {
  if (kernel.type == KernelType::rbf) return Formula::gaussian;
  if (kernel.type == KernelType::sigmoid) return Formula::sigmoid;
  const bool is_dot =
      kernel.type != KernelType::polynomial || (kernel.degree == 1 && kernel.coef0 == 0);
  return is_dot ? Formula::dot : Formula::polynomial;
}

/// By feature, the one value other than its center that it takes, or NaN if it takes several.
std::vector<double> find_constants(const DataView& x, const Layout& layout) {
  std::vector<double> constants = layout.center;
  for (std::size_t i = 0; i < x.rows(); ++i) {
    const DataView::Row row = x.row(i);
    for (std::size_t k = 0; k < row.values.size(); ++k) {
      const std::size_t f = row.column(k);
      if (row.values[k] == layout.center[f] || row.values[k] == constants[f]) continue;
      constants[f] = constants[f] == layout.center[f] ? row.values[k]
                                                      : std::numeric_limits<double>::quiet_NaN();
    }
  }
  return constants;
}

}  // namespace

void check_kernel(const Kernel& kernel) {
  require(
      kernel.gamma_rule != GammaRule::given || (kernel.gamma >= 0 && std::isfinite(kernel.gamma)),
      "gamma must be 'scale', 'auto' or a finite number of 0 or more; got ", kernel.gamma, ".");
  require(kernel.degree >= 0, "degree must be 0 or more; got ", kernel.degree, ".");
  require(std::isfinite(kernel.coef0), "coef0 must be a finite number; got ", kernel.coef0, ".");
}

Kernel resolve_gamma(Kernel kernel, std::size_t features, double variance) {
  const auto width = static_cast<double>(features);
  require(kernel.gamma_rule != GammaRule::scale || std::isfinite(variance),
          "The variance of X overflows. Scale the features.");
  if (kernel.gamma_rule == GammaRule::automatic) kernel.gamma = 1 / width;
  if (kernel.gamma_rule == GammaRule::scale)
    kernel.gamma = variance > 0 ? 1 / (width * variance) : 1;
  kernel.gamma_rule = GammaRule::given;
  return kernel;
}

Kernel resolve_gamma(const Kernel& kernel, const DataView& x) {
  if (kernel.gamma_rule != GammaRule::scale || kernel.type == KernelType::precomputed) {
    return resolve_gamma(kernel, x.columns(), 0);
  }
  const auto values = as_array(x.values());
  const double count = static_cast<double>(x.rows()) * static_cast<double>(x.columns());
  const double mean = values.sum() / count;
  const double zeros = count - static_cast<double>(values.size());
  return resolve_gamma(kernel, x.columns(),
                       ((values - mean).square().sum() + zeros * mean * mean) / count);
}

void KernelSpace::assign(const DataView& x, const Kernel& kernel, Passes passes) {
  assign(x, kernel, formula_of(kernel), passes);
}

void KernelSpace::assign(const DataView& x, const Kernel& kernel, Formula formula, Passes passes) {
  x_ = x;
  passes_ = passes;
  formula_ = {formula, kernel.degree, kernel.coef0};
  is_precomputed_ = kernel.type == KernelType::precomputed;
  const bool is_rbf = kernel.type == KernelType::rbf;
  const bool is_linear = kernel.type == KernelType::linear;
  if (is_precomputed_) {
    require(!x.is_sparse(), "Sparse precomputed kernels are not supported.");
    require(x.rows() == x.columns(), "Precomputed matrix must be a square matrix. Input is a ",
            x.rows(), "x", x.columns(), " matrix.");
    layout_ = {};
  } else {
    const double factor =
        is_linear ? 1 : std::sqrt(kernel.gamma * (is_rbf ? std::numbers::log2e : 1));
    layout_.assign(x, factor, is_rbf || is_linear, formula_of(kernel), passes);
  }
  measure(kernel);
  std::get<Converted<float>>(converted_).is_ready = false;
  std::get<Converted<double>>(converted_).is_ready = false;
  // Far enough below the largest double for the solver to square sums of such values.
  require(std::isfinite(radius_) && largest_magnitude_ < 1e120,
          "The kernel overflows: its values reach ", largest_magnitude_,
          ". Scale the features, for example with StandardScaler, or lower gamma or degree.");
}

void KernelSpace::assign_distances(const DataView& x) {
  // Any unit will do that keeps the points near length 1.
  constexpr std::size_t samples = 64;
  double mean_square = 0;
  for (std::size_t s = 0; s < samples; ++s) {
    const DataView::Row other = x.row((s * x.rows() / samples + x.rows() / 2) % x.rows());
    mean_square += squared_distance(x.row(s * x.rows() / samples), other) / samples;
  }
  require(std::isfinite(mean_square), "The distances between rows overflow. Scale the features.");
  assign(x, {KernelType::rbf, GammaRule::given, mean_square > 1e-300 ? 1 / mean_square : 1},
         Formula::squared_distance, {});
}

KernelSpace::Size KernelSpace::size_of(std::size_t i, std::span<const double> constants) const {
  const DataView::Row row = x_.row(i);
  if (!layout_.has_sparse_part()) {
    const auto point = (as_array(row.values) - as_array(layout_.center)) * layout_.factor;
    const bool is_needed =
        formula_.formula != Formula::gaussian || layout_.dense >= kMinFeaturesToExpand;
    return {is_needed ? point.square().sum() : 0, 0, point.abs().maxCoeff()};
  }
  // The dense features that a sparse row leaves out are at minus their center.
  Size size{};
  std::size_t next_dense = 0;
  const auto add_dense = [&](double value) {
    size.square += value * value;
    size.radius = std::max(size.radius, std::abs(value));
    ++next_dense;
  };
  const auto skip_to = [&](std::size_t slot) {
    while (next_dense < slot)
      add_dense(layout_.center[layout_.dense_features[next_dense]] * layout_.factor);
  };
  for (std::size_t k = 0; k < row.values.size(); ++k) {
    const std::size_t f = row.column(k);
    const double value = (row.values[k] - layout_.center[f]) * layout_.factor;
    if (layout_.slots[f] < layout_.dense) {
      skip_to(layout_.slots[f]);
      add_dense(value);
    } else {
      size.square += value * value;
      // Points with the same indicators are exactly 0 apart, and where a large indicator differs,
      // the kernel is too small for an error to matter.
      const bool is_indicator = !constants.empty() && !std::isnan(constants[f]);
      size.cancelling_square += is_indicator ? std::min(value * value, 0.25) : value * value;
    }
  }
  skip_to(layout_.dense);
  return size;
}

void KernelSpace::measure(const Kernel& kernel) {
  diagonal_.assign(size(), 1.0);
  magnitude_.assign(size(), 1.0);
  radius_ = 0;
  largest_magnitude_ = 1;
  // Of all this, distances need only to know whether they are expanded.
  if (formula_.formula == Formula::squared_distance && layout_.dense < kMinFeaturesToExpand) return;
  const bool is_rbf = kernel.type == KernelType::rbf;
  const auto constants =
      is_rbf && layout_.has_sparse_part() ? find_constants(x_, layout_) : std::vector<double>();
  std::vector<Size> sizes(is_precomputed_ ? 0 : size());
  passes_.split(sizes.size(), layout_.dense, 1, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) sizes[i] = size_of(i, constants);
  });
  std::vector<double> squares;
  squares.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) {
    if (is_precomputed_) {
      diagonal_[i] = x_.row(i).values[i];
      magnitude_[i] = as_array(x_.row(i).values).abs().maxCoeff();
      continue;
    }
    const auto [square, cancelling_square, radius] = sizes[i];
    radius_ = std::max(radius_, radius);
    if (square > 1e8 && layout_.has_sparse_part()) radius_ = std::max(radius_, std::sqrt(square));
    if (is_rbf) {
      magnitude_[i] = 1 + 2 * cancelling_square;
      squares.push_back(square);
    } else if (kernel.type == KernelType::linear) {
      diagonal_[i] = magnitude_[i] = square;
    } else if (kernel.type == KernelType::polynomial) {
      diagonal_[i] = std::pow(square + kernel.coef0, kernel.degree);
      magnitude_[i] = std::pow(square + std::abs(kernel.coef0), kernel.degree);
    } else {
      diagonal_[i] = std::tanh(square + kernel.coef0);
    }
  }
  layout_.expands_distances = is_rbf && layout_.dense >= kMinFeaturesToExpand &&
                              as_array(squares).mean() <= kMaxMeanSquareToExpand &&
                              as_array(squares).maxCoeff() <= kMaxSquareToExpand;
  if (layout_.expands_distances) as_array(magnitude_) = 1 + 2 * as_array(squares);
  largest_magnitude_ = magnitude_.empty() ? 0 : std::ranges::max(magnitude_);
}

bool KernelSpace::fits_float32() const {
  const bool is_small = size() <= kMaxPointsInFloat64 && x_.values().size() <= kMaxValuesInFloat64;
  return !is_small && radius_ < 1e4 && largest_magnitude_ < 1e10 && largest_magnitude_ > 1e-10;
}

template <class Real>
double KernelSpace::rounding_error(std::span<const Index> rows, std::span<const double> weights,
                                   double norm) const {
  // The values' errors are independent, and add in squares. An unbounded kernel's value is at most
  // the root of two magnitudes; a bounded one is large only between points of like magnitude.
  const bool is_bounded =
      formula_.formula == Formula::gaussian || formula_.formula == Formula::sigmoid;
  double squares = 0;
  for (std::size_t j = 0; j < rows.size(); ++j) {
    const double magnitude = magnitude_[rows[j]];
    squares += weights[j] * weights[j] * magnitude * (is_bounded ? magnitude : largest_magnitude_);
  }
  // Rounding a coordinate moves a point along the function, whose slope its norm bounds.
  const double displacement = is_bounded ? radius_ * norm / 4 : 0;
  return std::numeric_limits<Real>::epsilon() / 2 * (std::sqrt(squares) + displacement);
}

template <class Real>
const Points<Real>& KernelSpace::points() const {
  const std::scoped_lock lock(mutex_);
  auto& [points, is_ready] = std::get<Converted<Real>>(converted_);
  if (!is_ready && !is_precomputed_) points.assign(layout_, x_, 0, size(), passes_);
  is_ready = true;
  return points;
}

template double KernelSpace::rounding_error<float>(std::span<const Index>, std::span<const double>,
                                                   double) const;
template double KernelSpace::rounding_error<double>(std::span<const Index>, std::span<const double>,
                                                    double) const;
template const Points<float>& KernelSpace::points() const;
template const Points<double>& KernelSpace::points() const;

}  // namespace swarmsvm

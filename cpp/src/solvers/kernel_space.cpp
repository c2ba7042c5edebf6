#include "solvers/kernel_space.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "compute/panels.hpp"
#include "data/eigen_views.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {
namespace {

using compute::Formula;

Formula formula_of(KernelType type) {
  switch (type) {
    case KernelType::linear:
      return Formula::dot;
    case KernelType::polynomial:
      return Formula::polynomial;
    case KernelType::sigmoid:
      return Formula::sigmoid;
    case KernelType::rbf:
      break;
  }
  return Formula::gaussian;
}

}  // namespace

void check_kernel(const Kernel& kernel) {
  require(kernel.gamma_rule != GammaRule::given || (kernel.gamma >= 0 && std::isfinite(kernel.gamma)),
          "gamma must be 'scale', 'auto' or a finite number of 0 or more; got ", kernel.gamma, ".");
  require(kernel.degree >= 0, "degree must be 0 or more; got ", kernel.degree, ".");
  require(std::isfinite(kernel.coef0), "coef0 must be a finite number; got ", kernel.coef0, ".");
}

Kernel resolve_gamma(Kernel kernel, std::size_t features, double variance) {
  const auto width = static_cast<double>(features);
  if (kernel.gamma_rule == GammaRule::automatic) kernel.gamma = 1 / width;
  if (kernel.gamma_rule == GammaRule::scale) kernel.gamma = variance > 0 ? 1 / (width * variance) : 1;
  kernel.gamma_rule = GammaRule::given;
  return kernel;
}

void KernelSpace::assign(MatrixView x, const Kernel& kernel) {
  x_ = x;
  formula_ = {formula_of(kernel.type), kernel.degree, kernel.coef0, x.columns};
  const bool is_rbf = kernel.type == KernelType::rbf;
  const bool is_linear = kernel.type == KernelType::linear;
  factor_ = is_linear ? 1 : std::sqrt(kernel.gamma * (is_rbf ? std::numbers::log2e : 1));
  center_.assign(x.columns, 0.0);
  if (is_rbf || is_linear) {
    const double share = 1 / static_cast<double>(x.rows);
    for (std::size_t i = 0; i < x.rows; ++i) as_array(center_) += share * as_array(x.row(i));
  }
  measure(kernel);
  std::get<Converted<float>>(converted_).is_ready = false;
  std::get<Converted<double>>(converted_).is_ready = false;
  // Far enough below the largest double for the solver to square sums of such values.
  require(std::isfinite(radius_) && largest_magnitude_ < 1e120,
          "The kernel overflows: its values reach ", largest_magnitude_,
          ". Scale the features, for example with StandardScaler, or lower gamma or degree.");
}

void KernelSpace::measure(const Kernel& kernel) {
  diagonal_.assign(x_.rows, 1.0);
  magnitude_.assign(x_.rows, 1.0);
  radius_ = 0;
  largest_magnitude_ = 0;
  for (std::size_t i = 0; i < x_.rows; ++i) {
    const auto point = (as_array(x_.row(i)) - as_array(center_)) * factor_;
    radius_ = std::max(radius_, point.abs().maxCoeff());
    if (kernel.type == KernelType::linear) {
      diagonal_[i] = magnitude_[i] = point.square().sum();
    } else if (kernel.type == KernelType::polynomial) {
      const double square = point.square().sum();
      diagonal_[i] = std::pow(square + kernel.coef0, kernel.degree);
      magnitude_[i] = std::pow(square + std::abs(kernel.coef0), kernel.degree);
    } else if (kernel.type == KernelType::sigmoid) {
      diagonal_[i] = std::tanh(point.square().sum() + kernel.coef0);
    }
    largest_magnitude_ = std::max(largest_magnitude_, magnitude_[i]);
  }
}

bool KernelSpace::fits_float32() const {
  return radius_ < 1e4 && largest_magnitude_ < 1e10 && largest_magnitude_ > 1e-10;
}

template <class Real>
double KernelSpace::rounding_error(std::span<const Index> rows, std::span<const double> weights,
                                   double norm) const {
  double squares = 0;
  double largest = 0;
  for (std::size_t j = 0; j < rows.size(); ++j) {
    squares += weights[j] * weights[j] * magnitude_[rows[j]];
    largest = std::max(largest, magnitude_[rows[j]]);
  }
  // The values' errors are independent and add in squares. Rounding a coordinate moves a point
  // along the function, whose slope its norm bounds.
  const bool is_bounded = formula_.formula == Formula::gaussian || formula_.formula == Formula::sigmoid;
  const double displacement = is_bounded ? radius_ * norm / 4 : 0;
  return std::numeric_limits<Real>::epsilon() / 2 * (std::sqrt(largest * squares) + displacement);
}

template <class Real>
const Real* KernelSpace::points() const {
  const std::scoped_lock lock(mutex_);
  auto& [values, is_ready] = std::get<Converted<Real>>(converted_);
  if (!is_ready) {
    Real* const out = values.reserve(x_.rows * x_.columns);
    for (std::size_t i = 0; i < x_.rows; ++i) {
      as_array(std::span(out + i * x_.columns, x_.columns)) =
          ((as_array(x_.row(i)) - as_array(center_)) * factor_).template cast<Real>();
    }
    is_ready = true;
  }
  return values.data();
}

template <class Real>
void KernelSpace::pack(std::span<const Index> rows, Buffer<Real>& panels) const {
  const Real* const values = points<Real>();
  const std::size_t width = features();
  compute::fill_panels(rows.size(), width, panels.reserve(compute::panel_size(rows.size(), width)),
              [=](std::size_t r, std::size_t f) { return values[rows[r] * width + f]; });
}

template <class Real>
void KernelSpace::pack(MatrixView other, Buffer<Real>& panels) const {
  Real* const out = panels.reserve(compute::panel_size(other.rows, features()));
  compute::fill_panels(other.rows, features(), out, [&](std::size_t r, std::size_t f) {
    return static_cast<Real>((other.row(r)[f] - center_[f]) * factor_);
  });
}

#define SWARMSVM_INSTANTIATE(Real)                                                            \
  template double KernelSpace::rounding_error<Real>(std::span<const Index>,                   \
                                                    std::span<const double>, double) const;   \
  template const Real* KernelSpace::points<Real>() const;                                     \
  template void KernelSpace::pack(std::span<const Index>, Buffer<Real>&) const;               \
  template void KernelSpace::pack(MatrixView, Buffer<Real>&) const;
SWARMSVM_INSTANTIATE(float)
SWARMSVM_INSTANTIATE(double)

}  // namespace swarmsvm

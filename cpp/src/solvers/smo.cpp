#include "solvers/smo.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compute/dispatch.hpp"
#include "solvers/tune.hpp"

namespace swarmsvm {
namespace {

/// A larger factorisation could not be interrupted in time.
constexpr std::size_t kMaxNewtonRows = 1500;

/// The cost of an SMO step, counted in rows, that does not depend on the rows.
constexpr double kStepOverhead = 200;

}  // namespace

template <class Real>
void Smo<Real>::restart() {
  work_since_newton_ = 0;
  newton_patience_ = 1;
  // Above the norm of a block's rounding errors, which would make it indefinite.
  ridge_ = sizeof(Real) == sizeof(float) ? TUNE(RIDGE32, 3e-6) : TUNE(RIDGE64, 1e-11);
}

template <class Real>
void Smo<Real>::load() {
  constexpr Real blocked = compute::kBlocked<Real>;
  const Dual& dual = *dual_;
  const std::size_t size = dual.size();
  padded_size_ = compute::padded(size);
  std::fill_n(gradient_.reserve(padded_size_), padded_size_, Real{0});
  std::fill_n(rise_.reserve(padded_size_), padded_size_, -blocked);
  std::fill_n(fall_.reserve(padded_size_), padded_size_, blocked);
  std::fill_n(diagonal_.reserve(padded_size_), padded_size_, Real{1});
  // Only differences between gradients matter, and they have the most digits near zero.
  const auto [top, bottom] = find_extremes(dual);
  const double middle = (top + bottom) / 2;
  free_count_ = 0;
  for (std::size_t i = 0; i < size; ++i) {
    gradient_[i] = static_cast<Real>(dual.gradient[i] - middle);
    rise_[i] = -blocked * static_cast<Real>(!dual.can_rise(i));
    fall_[i] = blocked * static_cast<Real>(!dual.can_fall(i));
    diagonal_[i] = static_cast<Real>(kernel_->space().diagonal(kernel_->points()[i]));
    free_count_ += static_cast<std::size_t>(dual.is_free(i));
  }
}

template <class Real>
void Smo<Real>::set_beta(std::size_t i, double value) {
  constexpr Real blocked = compute::kBlocked<Real>;
  Dual& dual = *dual_;
  free_count_ -= static_cast<std::size_t>(dual.is_free(i));
  dual.beta[i] = value;
  free_count_ += static_cast<std::size_t>(dual.is_free(i));
  rise_[i] = -blocked * static_cast<Real>(!dual.can_rise(i));
  fall_[i] = blocked * static_cast<Real>(!dual.can_fall(i));
}

template <class Real>
std::int64_t Smo<Real>::improve(KernelRows<Real>& kernel, Dual& dual, double tolerance,
                                std::int64_t max_steps, Run& run) {
  kernel_ = &kernel;
  dual_ = &dual;
  load();
  const auto& routines = compute::routines<Real>();
  const compute::SmoArrays<Real> arrays{gradient_.data(), rise_.data(), fall_.data(),
                                        diagonal_.data(), padded_size_};
  const auto scan = [&] {
    return routines.smo_update(arrays, 0, diagonal_.data(), diagonal_.data(), 0);
  };
  auto violation = scan();
  std::int64_t steps = 0;
  for (; steps < max_steps; ++steps) {
    const std::size_t i = violation.top;
    const Real top = gradient_[i] + rise_[i];
    if (!(top - violation.bottom > tolerance)) break;
    if (steps % 256 == 255) run.poll();
    if (newton_is_due()) {
      take_newton_step(run);
      violation = scan();
      continue;
    }

    // A curvature below the rounding error of its terms, or negative, sends the pair to a bound.
    const Real least_curvature =
        std::numeric_limits<Real>::epsilon() * std::abs(diagonal_[i]) + Real(sizeof(Real) == 4 ? 1e-18 : 1e-150);
    const Real* const row_i = kernel.row(i);
    const std::size_t j = routines.smo_partner(arrays, row_i, diagonal_[i], top, least_curvature);
    const Real slope = top - (gradient_[j] + fall_[j]);
    if (!(slope > 0)) break;
    const Real* const row_j = kernel.row(j);
    const Real curvature = std::max(diagonal_[i] + diagonal_[j] - 2 * row_i[j], least_curvature);
    const double room_i = dual.upper[i] - dual.beta[i];
    const double room_j = dual.beta[j] - dual.lower[j];
    const double step = std::min({static_cast<double>(slope / curvature), room_i, room_j});
    set_beta(i, step == room_i ? dual.upper[i] : dual.beta[i] + step);
    set_beta(j, step == room_j ? dual.lower[j] : dual.beta[j] - step);
    violation = routines.smo_update(arrays, static_cast<Real>(step), row_i, row_j, violation.bottom);
    work_since_newton_ += static_cast<double>(padded_size_) + kStepOverhead;
  }
  return steps;
}

template <class Real>
bool Smo<Real>::newton_is_due() const {
  const auto m = static_cast<double>(free_count_);
  const double cost = m * (m * (TUNE(N3, 0.15) * m + TUNE(N2, 10)) + TUNE(N1, 0.5) * static_cast<double>(padded_size_)) + TUNE(N0, 5000);
  return work_since_newton_ > newton_patience_ * cost && free_count_ > 2 &&
         free_count_ <= kMaxNewtonRows;
}

template <class Real>
void Smo<Real>::take_newton_step(Run& run) {
  const Dual& dual = *dual_;
  work_since_newton_ = 0;
  free_rows_.clear();
  variables_.clear();
  for (std::size_t i = 0; i < dual.size(); ++i) {
    if (!dual.is_free(i)) continue;
    free_rows_.push_back(static_cast<Index>(i));
    variables_.push_back({dual.beta[i], dual.lower[i], dual.upper[i], gradient_[i]});
  }
  const std::size_t m = free_rows_.size();
  double* const matrix = newton_.matrix(m);
  for (std::size_t c = 0; c < m; ++c) {
    const Real* const row = kernel_->row(free_rows_[c]);
    for (std::size_t r = c; r < m; ++r) matrix[c * m + r] = row[free_rows_[r]];
    matrix[c * m + c] += ridge_ * kernel_->space().magnitude(kernel_->points()[free_rows_[c]]) + 1e-200;
  }
  if (!newton_.improve(variables_, run)) {
    ridge_ *= 4;
    newton_patience_ *= 1.5;
    return;
  }

  moves_.clear();
  for (std::size_t k = 0; k < m; ++k) {
    moves_.add(free_rows_[k], variables_[k].value - dual.beta[free_rows_[k]]);
  }
  change_.assign(padded_size_, 0.0);
  kernel_->add_rows(moves_, change_, run);
  double gain = 0;
  for (std::size_t k = 0; k < moves_.rows.size(); ++k) {
    const Index i = moves_.rows[k];
    gain += moves_.weights[k] * (gradient_[i] - change_[i] / 2);
  }
  if (!(gain > 0)) {
    newton_patience_ *= 1.5;
    return;
  }
  for (std::size_t k = 0; k < m; ++k) set_beta(free_rows_[k], variables_[k].value);
  for (std::size_t i = 0; i < dual.size(); ++i) gradient_[i] -= static_cast<Real>(change_[i]);
}

template class Smo<float>;
template class Smo<double>;

}  // namespace swarmsvm

#include "solvers/smo.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "compute/dispatch.hpp"

namespace swarmsvm {
namespace {

/// The cost of an SMO step, counted in rows, that does not depend on the rows.
constexpr double kStepOverhead = 200;

/// The share of a step's cost that a Newton step would have saved, by how many of its two rows were
/// free before and after it. Moving rows to and from their bounds is what SMO does well.
constexpr std::array<double, 3> kWastedShare = {0.05, 0.5, 1.1};

}  // namespace

template <class Real>
void Smo<Real>::restart(std::size_t rows) {
  work_since_newton_ = 0;
  newton_patience_ = 1;
  newton_.restart(rows);
}

template <class Real>
void Smo<Real>::load() {
  constexpr Real blocked = compute::kBlocked<Real>;
  const Dual& dual = *dual_;
  const std::size_t size = dual.size();
  padded_size_ = compute::padded(size);
  std::fill_n(gradient_.reserve(padded_size_), padded_size_, Real{0});
  const std::size_t all_groups = dual.groups() * padded_size_;
  std::fill_n(rise_.reserve(all_groups), all_groups, -blocked);
  std::fill_n(fall_.reserve(all_groups), all_groups, blocked);
  std::fill_n(diagonal_.reserve(padded_size_), padded_size_, Real{1});
  // Only differences between gradients matter, and they have the most digits near zero.
  const double middle = find_extremes(dual).middle();
  newton_.attach(*kernel_, dual);
  for (std::size_t i = 0; i < size; ++i) {
    gradient_[i] = static_cast<Real>(dual.gradient[i] - middle);
    diagonal_[i] = static_cast<Real>(kernel_->space().diagonal(kernel_->points()[i]));
    set_barriers(i);
  }
}

template <class Real>
void Smo<Real>::set_barriers(std::size_t i) {
  const std::size_t slot = dual_->group(i) * padded_size_ + i;
  rise_[slot] = -compute::kBlocked<Real> * static_cast<Real>(!dual_->can_rise(i));
  fall_[slot] = compute::kBlocked<Real> * static_cast<Real>(!dual_->can_fall(i));
}

template <class Real>
std::size_t Smo<Real>::set_beta(std::size_t i, double value) {
  Dual& dual = *dual_;
  const bool was_free = dual.is_free(i);
  dual.beta[i] = value;
  const bool is_free = dual.is_free(i);
  if (is_free != was_free) newton_.note_change(i, is_free);
  set_barriers(i);
  return static_cast<std::size_t>(was_free && is_free);
}

template <class Real>
std::int64_t Smo<Real>::improve(KernelRows<Real>& kernel, Dual& dual, double tolerance,
                                std::int64_t max_steps, Run& run) {
  kernel_ = &kernel;
  dual_ = &dual;
  load();
  const auto& routines = compute::routines<Real>();
  // The arrays and the violation are those of the group whose gap is widest.
  compute::SmoArrays<Real> arrays{gradient_.data(), rise_.data(), fall_.data(), diagonal_.data(),
                                  padded_size_};
  compute::Violation<Real> violation{};
  const auto update = [&](Real step, const Real* raised, const Real* lowered) {
    violation = routines.smo_update(arrays, step, raised, lowered,
                                    dual.groups() == 1 ? violation.bottom : 0);
    if (dual.groups() == 1) return;
    auto other = arrays;
    const std::size_t offset = arrays.rise == rise_.data() ? padded_size_ : 0;
    other.rise = rise_.data() + offset;
    other.fall = fall_.data() + offset;
    const auto found = routines.smo_update(other, 0, raised, raised, 0);
    const auto gap = [](const auto& a, auto v) {
      return a.gradient[v.top] + a.rise[v.top] - v.bottom;
    };
    if (gap(other, found) > gap(arrays, violation))
      std::tie(arrays, violation) = std::pair(other, found);
  };
  const auto scan = [&] {
    violation.bottom = 0;
    update(0, diagonal_.data(), diagonal_.data());
  };
  scan();
  std::int64_t steps = 0;
  for (; steps < max_steps; ++steps) {
    const std::size_t i = violation.top;
    const Real top = gradient_[i] + arrays.rise[i];
    if (!(top - violation.bottom > tolerance)) break;
    if (steps % 256 == 255) run.poll();
    if (work_since_newton_ > newton_patience_ * newton_.cost()) {
      take_newton_step(run);
      scan();
      continue;
    }

    // A curvature below the rounding error of its terms, or negative, sends the pair to a bound.
    const Real least_curvature = std::numeric_limits<Real>::epsilon() * std::abs(diagonal_[i]) +
                                 Real(sizeof(Real) == 4 ? 1e-18 : 1e-150);
    const Real* const row_i = kernel.row(i);
    const std::size_t j = routines.smo_partner(arrays, row_i, diagonal_[i], top, least_curvature);
    const Real slope = top - (gradient_[j] + arrays.fall[j]);
    if (!(slope > 0)) break;
    const Real* const row_j = kernel.row(j);
    const Real curvature = std::max(diagonal_[i] + diagonal_[j] - 2 * row_i[j], least_curvature);
    const double room_i = dual.upper[i] - dual.beta[i];
    const double room_j = dual.beta[j] - dual.lower[j];
    const double step = std::min({static_cast<double>(slope / curvature), room_i, room_j});
    const std::size_t idle = set_beta(i, step == room_i ? dual.upper[i] : dual.beta[i] + step) +
                             set_beta(j, step == room_j ? dual.lower[j] : dual.beta[j] - step);
    update(static_cast<Real>(step), row_i, row_j);
    work_since_newton_ += (static_cast<double>(padded_size_) + kStepOverhead) * kWastedShare[idle];
  }
  return steps;
}

template <class Real>
void Smo<Real>::take_newton_step(Run& run) {
  const Dual& dual = *dual_;
  work_since_newton_ = 0;
  newton_.propose(gradient_.data(), proposed_rows_, proposed_values_, run);
  moves_.clear();
  for (std::size_t k = 0; k < proposed_rows_.size(); ++k) {
    moves_.add(proposed_rows_[k], proposed_values_[k] - dual.beta[proposed_rows_[k]]);
  }
  change_.assign(padded_size_, 0.0);
  kernel_->add_rows(moves_, change_, run);
  double gain = 0;
  for (std::size_t k = 0; k < moves_.rows.size(); ++k) {
    const Index i = moves_.rows[k];
    gain += moves_.weights[k] * (gradient_[i] - change_[i] / 2);
  }
  if (!(gain > 0)) {
    newton_.distrust();
    newton_patience_ *= 1.5;
    return;
  }
  for (std::size_t k = 0; k < proposed_rows_.size(); ++k)
    set_beta(proposed_rows_[k], proposed_values_[k]);
  for (std::size_t i = 0; i < dual.size(); ++i) gradient_[i] -= static_cast<Real>(change_[i]);
}

template class Smo<float>;
template class Smo<double>;

}  // namespace swarmsvm

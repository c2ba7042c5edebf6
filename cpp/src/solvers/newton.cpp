#include "solvers/newton.hpp"

#include <algorithm>
#include <cmath>

#include "compute/dispatch.hpp"
#include "data/eigen_views.hpp"

namespace swarmsvm {

/// Takes the normal that is already in column `index`, zero before `first`, into the basis.
bool Newton::add_constraint(std::size_t index, std::size_t first) {
  const auto& algebra = compute::table().algebra;
  double* const normal = constraints_.data() + index * size_;
  algebra.solve_lower(factor_.data(), size_, first, normal);
  const double length = algebra.project_out(constraints_.data(), size_, index, normal);
  if (!(length > 0)) return false;
  as_array(std::span(normal, size_)) *= 1 / length;
  algebra.project_out(normal, size_, 1, z_.data());
  return true;
}

void Newton::find_direction() {
  direction_ = z_;
  compute::table().algebra.solve_upper(factor_.data(), size_, direction_.data());
  // The constraints hold only to rounding, which the ill-conditioned factor magnifies.
  for (const std::size_t i : pinned_) direction_[i] = 0;
  auto direction = as_array(direction_);
  direction -= direction.sum() / static_cast<double>(size_ - pinned_.size());
  for (const std::size_t i : pinned_) direction_[i] = 0;
}

bool Newton::improve(std::span<Variable> variables, Run& run) {
  const auto& algebra = compute::table().algebra;
  size_ = variables.size();
  pinned_.clear();
  if (!algebra.cholesky(factor_.data(), size_)) return false;

  z_.resize(size_);
  for (std::size_t i = 0; i < size_; ++i) z_[i] = variables[i].gradient - variables[0].gradient;
  algebra.solve_lower(factor_.data(), size_, 0, z_.data());
  std::fill_n(constraints_.reserve(size_ * size_), size_, 1.0);
  std::size_t first = 0;
  while (size_ - pinned_.size() >= 2 && add_constraint(pinned_.size(), first)) {
    if (pinned_.size() % 16 == 15) run.poll();
    find_direction();
    double step = 1;
    std::size_t blocker = size_;
    for (std::size_t i = 0; i < size_; ++i) {
      const Variable& v = variables[i];
      const double end = v.value + step * direction_[i];
      if (end > v.upper || end < v.lower) {
        step = ((end > v.upper ? v.upper : v.lower) - v.value) / direction_[i];
        blocker = i;
      }
    }
    for (std::size_t i = 0; i < size_; ++i) {
      Variable& v = variables[i];
      v.value = std::min(std::max(v.value + step * direction_[i], v.lower), v.upper);
    }
    if (blocker == size_) break;

    Variable& v = variables[blocker];
    v.value = direction_[blocker] > 0 ? v.upper : v.lower;
    as_array(z_) *= 1 - step;
    pinned_.push_back(blocker);
    double* const normal = constraints_.data() + pinned_.size() * size_;
    std::fill_n(normal, size_, 0.0);
    normal[blocker] = 1;
    first = blocker;
  }
  return true;
}

}  // namespace swarmsvm

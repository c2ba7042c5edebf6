#include "solvers/newton.hpp"

#include <algorithm>
#include <cmath>

#include "data/eigen_views.hpp"

namespace swarmsvm {

template <class Real>
void Newton<Real>::restart(std::size_t rows) {
  capacity_ = std::min(rows, kMaxRows);
  clear();
  if (member_of_origin_.size() < rows) member_of_origin_.resize(rows, kNone);
  // Above the norm of a block's rounding errors, which would make it indefinite.
  ridge_ = sizeof(Real) == sizeof(float) ? 3e-6 : 1e-10;
}

template <class Real>
void Newton<Real>::clear() {
  for (const Member& member : members_) member_of_origin_[member.origin] = kNone;
  members_.clear();
  group_sizes_ = {};
  basis_.reset(capacity_);
  pending_ = free_;
}

template <class Real>
void Newton<Real>::distrust() {
  ridge_ = std::min(2 * ridge_, 1.0);
  clear();
}

template <class Real>
void Newton<Real>::attach(KernelRows<Real>& kernel, const Dual& dual) {
  kernel_ = &kernel;
  dual_ = &dual;
  for (Member& member : members_) member.row = kNone;
  list_free(dual, free_rows_);
  free_ = static_cast<double>(free_rows_.size());
  pending_ = free_ + static_cast<double>(members_.size());
  for (Index row = 0; row < dual.size() && !members_.empty(); ++row) {
    const Index member = member_of_origin_[kernel.origin(row)];
    if (member == kNone) continue;
    members_[member].row = row;
    pending_ -= dual.is_free(row) ? 2 : 0;
  }
}

// The coefficients of the costs are fitted to timings of searches.

template <class Real>
double Newton<Real>::update_cost() const {
  const double cache_misses = 1 + free_ / 500;
  return pending_ * (0.15 * cache_misses * free_ * free_ + 4 * free_ + 100);
}

template <class Real>
double Newton<Real>::rebuild_cost() const {
  return free_ * free_ * (0.08 * free_ + 10) + 3000;
}

template <class Real>
double Newton<Real>::cost() const {
  if (free_ < 3 || free_ > static_cast<double>(capacity_))
    return std::numeric_limits<double>::infinity();
  const auto rows = static_cast<double>(dual_->size());
  return 1.3 * std::min(update_cost(), rebuild_cost()) + (0.07 * free_ + 3) * rows + 500;
}

template <class Real>
double Newton<Real>::ridge_of(Index row) const {
  return ridge_ * kernel_->space().magnitude(kernel_->points()[row]) + 1e-200;
}

template <class Real>
void Newton<Real>::enlist(Index row) {
  const Index origin = kernel_->origin(row);
  member_of_origin_[origin] = static_cast<Index>(members_.size());
  members_.push_back({origin, row, dual_->group(row), kernel_->row(row)[row] + ridge_of(row), 0});
  ++group_sizes_[dual_->group(row)];
}

template <class Real>
void Newton<Real>::remove(std::size_t member) {
  basis_.remove(member, --group_sizes_[members_[member].group] == 0);
  member_of_origin_[members_.back().origin] = static_cast<Index>(member);
  member_of_origin_[members_[member].origin] = kNone;
  members_[member] = members_.back();
  members_.pop_back();
}

template <class Real>
void Newton<Real>::update_members(Run& run) {
  for (std::size_t m = members_.size(); m-- > 0;) {
    if (members_[m].row == kNone || !dual_->is_free(members_[m].row)) remove(m);
  }
  for (const Index row : free_rows_) {
    if (member_of_origin_[kernel_->origin(row)] != kNone) continue;
    if (members_.size() > 256) run.poll();
    enlist(row);
    const auto partner = static_cast<std::size_t>(
        std::ranges::find(members_, dual_->group(row), &Member::group) - members_.begin());
    const Member& first = members_[partner];
    const Real* const own = kernel_->row(row);
    const Real* const reference = kernel_->row(first.row);
    double* const coupling = basis_.input();
    for (std::size_t m = 0; m < members_.size(); ++m) {
      coupling[m] = static_cast<double>(own[members_[m].row]) - reference[members_[m].row];
    }
    coupling[partner] = own[first.row] - first.diagonal;
    Member& added = members_.back();
    added.diagonal +=
        basis_.add(partner, added.diagonal + first.diagonal - 2.0 * own[first.row], ridge_of(row));
  }
}

template <class Real>
bool Newton<Real>::rebuild() {
  clear();
  const std::size_t size = free_rows_.size();
  double* const matrix = basis_.matrix(size);
  for (std::size_t c = 0; c < size; ++c) {
    enlist(free_rows_[c]);
    const Real* const row = kernel_->row(free_rows_[c]);
    for (std::size_t r = c; r < size; ++r) matrix[c * size + r] = row[free_rows_[r]];
    matrix[c * size + c] = members_[c].diagonal;
  }
  if (!basis_.assign_matrix(size)) {
    distrust();
    return false;
  }
  for (std::size_t group = 0; group < group_sizes_.size(); ++group) {
    if (group_sizes_[group] == 0) continue;
    for (std::size_t m = 0; m < size; ++m) basis_.input()[m] = members_[m].group == group ? 1 : 0;
    basis_.keep_sum();
  }
  return true;
}

/// Moves along the direction as far as the bounds allow. Returns the member that met its bound, if
/// any.
template <class Real>
std::size_t Newton<Real>::walk() {
  const Dual& dual = *dual_;
  const auto direction = basis_.direction();
  // The sum holds only to rounding, which the ill-conditioned inverse magnifies.
  double second_sum = 0;
  const double sum = as_array(direction).sum();
  for (std::size_t m = 0; group_sizes_[1] > 0 && m < members_.size(); ++m) {
    second_sum += members_[m].group == 1 ? direction[m] : 0;
  }
  const auto mean = [&](double total, std::size_t group) {
    return total / static_cast<double>(std::max<std::size_t>(group_sizes_[group], 1));
  };
  const std::array<double, 2> drift = {mean(sum - second_sum, 0), mean(second_sum, 1)};
  double share = 1;
  std::size_t blocker = members_.size();
  for (std::size_t m = 0; m < members_.size(); ++m) {
    const auto& [origin, row, group, diagonal, value] = members_[m];
    const double end = value + share * (direction[m] - drift[group]);
    if (end > dual.upper[row] || end < dual.lower[row]) {
      share = ((end > dual.upper[row] ? dual.upper[row] : dual.lower[row]) - value) /
              (direction[m] - drift[group]);
      blocker = m;
    }
  }
  for (std::size_t m = 0; m < members_.size(); ++m) {
    auto& [origin, row, group, diagonal, value] = members_[m];
    value = std::min(std::max(value + share * (direction[m] - drift[group]), dual.lower[row]),
                     dual.upper[row]);
  }
  if (blocker < members_.size()) {
    Member& pinned = members_[blocker];
    pinned.value =
        direction[blocker] > drift[pinned.group] ? dual.upper[pinned.row] : dual.lower[pinned.row];
    basis_.advance(share);
  }
  return blocker;
}

template <class Real>
void Newton<Real>::propose(const Real* gradient, std::vector<Index>& rows,
                           std::vector<double>& values, Run& run) {
  rows.clear();
  values.clear();
  list_free(*dual_, free_rows_);
  if (update_cost() < rebuild_cost()) {
    update_members(run);
  } else if (!rebuild()) {
    return;
  }
  for (std::size_t m = 0; m < members_.size(); ++m) {
    members_[m].value = dual_->beta[members_[m].row];
    basis_.input()[m] = static_cast<double>(gradient[members_[m].row]) - gradient[members_[0].row];
  }
  basis_.aim();
  const auto report = [&](const Member& member) {
    rows.push_back(member.row);
    values.push_back(member.value);
  };
  pending_ = 0;
  for (std::size_t blocker = walk(); blocker < members_.size(); blocker = walk()) {
    if (members_.size() > 256) run.poll();
    report(members_[blocker]);
    remove(blocker);
    ++pending_;
  }
  std::ranges::for_each(members_, report);
}

template class Newton<float>;
template class Newton<double>;

}  // namespace swarmsvm

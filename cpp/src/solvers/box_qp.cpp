#include "solvers/box_qp.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/constants.hpp"

namespace swarmsvm {
namespace {

/// A larger factorisation could not be interrupted in time.
constexpr std::size_t kMaxNewtonRows = 1500;

/// What a visit and a move cost besides their arithmetic, in multiplications.
constexpr double kVisitCost = 30;
constexpr double kMoveCost = 60;

/// How many visits ahead memory is asked for.
constexpr std::size_t kLookahead = 6;

}  // namespace

BoxOutcome BoxQp::solve(BoxObjective& objective, std::span<BoxVariable> variables, double tolerance,
                        std::int64_t max_sweeps, Run& run) {
  objective_ = &objective;
  variables_ = variables;
  costs_ = objective.costs();
  random_ = 0;
  work_ = 0;
  ridge_ = 1e-10;
  for (Index j = 0; j < variables.size(); ++j) {
    if (variables[j].value != 0) objective.move(j, variables[j].value);
  }
  const auto size = static_cast<double>(variables.size());
  const double patience = 2e9 + 2000 * size * (costs_.gradient + costs_.move / 4 + kVisitCost);
  double stall_at = patience;
  double least_gap = kInfinity;
  double newton_at = 0;
  bool is_polished = false;
  double goal = kInfinity;  // Once the active variables are this near their optimum, all return.
  double gap = kInfinity;
  for (BoxOutcome outcome;; ++outcome.sweeps) {
    if (outcome.sweeps == max_sweeps) return {Termination::iteration_limit, outcome.sweeps};
    if (!(work_ < stall_at)) return {Termination::stalled, outcome.sweeps};
    const bool is_whole = gap <= goal;
    double shrink_margin = gap;
    if (is_whole) {
      shrink_margin = 2 * goal;
      active_.resize(variables.size());
      std::iota(active_.begin(), active_.end(), 0);
    }
    gap = sweep(least_violation(tolerance, gap), shrink_margin, run);
    if (is_whole) goal = std::max(tolerance * 0.7, 0.03 * gap);
    if (is_whole && gap < least_gap / 2) {
      least_gap = gap;
      stall_at = work_ + patience;
    }
    if (is_whole && gap <= tolerance) {
      // One more Newton step is usually exact, which is worth a little time.
      if (is_polished || newton_cost() > 0.02 * work_ + 5000)
        return {Termination::converged, outcome.sweeps + 1};
      is_polished = true;
      take_newton_step(run);
      gap = 0;
    } else if (gap > tolerance && work_ - newton_at > newton_cost()) {
      take_newton_step(run);
      newton_at = work_;
    }
  }
}

/// Where a move costs far more than a visit, small ones wait.
double BoxQp::least_violation(double tolerance, double gap) const {
  const bool waits = costs_.move > 8 * costs_.gradient && gap < kInfinity;
  return std::max(tolerance / 4, waits ? gap / 10 : 0);
}

void BoxQp::shuffle() {
  for (std::size_t count = active_.size(); count > 1; --count) {
    // Knuth's linear congruential generator: Random would cost as much as the visit.
    random_ = random_ * 6364136223846793005U + 1442695040888963407U;
    std::swap(active_[count - 1], active_[(random_ >> 32) * count >> 32]);
  }
}

/// Moves the variables whose violation is above `least`, and returns the largest. Drops the
/// variables that a gradient above `shrink_margin` holds at a bound, and lists the free ones.
double BoxQp::sweep(double least, double shrink_margin, Run& run) {
  shuffle();
  free_.clear();
  const std::size_t count = active_.size();
  std::size_t kept = 0;
  double moves = 0;
  double gap = 0;
  for (std::size_t k = 0; k < count; ++k) {
    if (k % 4096 == 0) run.poll();
    const Index j = active_[k];
    const Index upcoming = active_[std::min(k + kLookahead, count - 1)];
    __builtin_prefetch(&variables_[upcoming]);
    BoxVariable& variable = variables_[j];
    const double gradient = objective_->gradient(j, upcoming);
    const double bound = gradient > 0 ? variable.lower : variable.upper;
    const double size = std::abs(gradient);
    active_[kept] = j;
    if (variable.value == bound) {
      kept += static_cast<std::size_t>(size <= shrink_margin);
      continue;
    }
    ++kept;
    gap = std::isnan(size) ? kInfinity : std::max(gap, size);
    if (size > least) {
      const double value = std::clamp(variable.value - gradient * variable.inverse_diagonal,
                                      variable.lower, variable.upper);
      objective_->move(j, value - variable.value);
      variable.value = value;
      ++moves;
    }
    if (variable.is_free()) free_.push_back(j);
  }
  active_.resize(kept);
  work_ += static_cast<double>(count + 10) * (costs_.gradient + kVisitCost) +
           moves * (costs_.move + kMoveCost);
  return gap;
}

double BoxQp::newton_cost() const {
  if (free_.size() < 2) return kInfinity;
  const auto rows = static_cast<double>(std::min(free_.size(), kMaxNewtonRows));
  return rows * (rows * (rows + costs_.entry / 2 + 40) + costs_.move + costs_.gradient) + 2000;
}

/// The curvature is the free rows' block plus a small ridge, which shortens the step but does not
/// move the optimum.
bool BoxQp::factor_free_rows() {
  const std::size_t size = free_.size();
  basis_.reset(size);
  double* const matrix = basis_.matrix(size);
  for (std::size_t c = 0; c < size; ++c) {
    for (std::size_t r = c; r < size; ++r)
      matrix[c * size + r] = objective_->entry(free_[c], free_[r]);
    matrix[c * size + c] *= 1 + ridge_;
  }
  return basis_.assign_matrix(size);
}

/// Goes towards the optimum of the members, pins each one that meets a bound, and turns towards the
/// optimum of the rest.
void BoxQp::walk(Run& run) {
  for (basis_.aim(); !members_.empty();) {
    if (members_.size() > 256) run.poll();
    const auto direction = basis_.direction();
    const auto bound_ahead = [&](std::size_t m) {
      const BoxVariable& variable = variables_[free_[members_[m]]];
      return direction[m] > 0 ? variable.upper : variable.lower;
    };
    double share = 1;
    std::size_t blocker = members_.size();
    for (std::size_t m = 0; m < members_.size(); ++m) {
      const double room = bound_ahead(m) - proposal_[members_[m]];
      if (std::abs(room) >= share * std::abs(direction[m])) continue;
      share = std::abs(room / direction[m]);
      blocker = m;
    }
    for (std::size_t m = 0; m < members_.size(); ++m)
      proposal_[members_[m]] += share * direction[m];
    if (blocker == members_.size()) return;
    proposal_[members_[blocker]] = bound_ahead(blocker);
    basis_.advance(share);
    basis_.remove(blocker, false);
    members_[blocker] = members_.back();
    members_.pop_back();
  }
}

void BoxQp::take_newton_step(Run& run) {
  work_ += newton_cost();
  free_.resize(std::min(free_.size(), kMaxNewtonRows));
  const std::size_t size = free_.size();
  if (!factor_free_rows()) {
    ridge_ = std::min(100 * ridge_, 1.0);
    return;
  }
  members_.resize(size);
  gradients_.resize(size);
  proposal_.resize(size);
  for (Index k = 0; k < size; ++k) {
    members_[k] = k;
    gradients_[k] = objective_->gradient(free_[k], free_[k]);
    basis_.input()[k] = -gradients_[k];
    proposal_[k] = variables_[free_[k]].value;
  }
  walk(run);

  for (std::size_t k = 0; k < size; ++k) {
    const BoxVariable& variable = variables_[free_[k]];
    proposal_[k] = std::clamp(proposal_[k], variable.lower, variable.upper);
    objective_->move(free_[k], proposal_[k] - variable.value);
  }
  double change = 0;
  for (std::size_t k = 0; k < size; ++k) {
    const double mean_gradient = (gradients_[k] + objective_->gradient(free_[k], free_[k])) / 2;
    change += (proposal_[k] - variables_[free_[k]].value) * mean_gradient;
  }
  for (std::size_t k = 0; k < size; ++k) {
    double& value = variables_[free_[k]].value;
    if (change < 0) {
      value = proposal_[k];
    } else {  // Rounding has spoilt the inverse.
      objective_->move(free_[k], value - proposal_[k]);
    }
  }
  if (!(change < 0)) ridge_ = std::min(100 * ridge_, 1.0);
}

}  // namespace swarmsvm

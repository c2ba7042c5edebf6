#include "solvers/decomposition.hpp"

#include <algorithm>
#include <limits>

#include "solvers/tune.hpp"

namespace swarmsvm {
namespace {

constexpr double kEverything = std::numeric_limits<double>::infinity();

/// SMO steps without the gap halving after which the solver has stalled.
template <class Real>
std::int64_t stall_steps(std::size_t rows) {
  const auto steps = 1'000'000 + 500 * static_cast<std::int64_t>(rows);
  return sizeof(Real) == sizeof(float) ? steps / 4 : steps;
}

/// The rows that are free, or could pair with another to gain.
void list_movable(const Dual& dual, Extremes extremes, std::vector<Index>& rows) {
  rows.resize(dual.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < dual.size(); ++i) {
    const double g = dual.gradient[i];
    rows[count] = static_cast<Index>(i);
    count += static_cast<std::size_t>((dual.can_rise(i) & (g >= extremes.bottom)) |
                                      (dual.can_fall(i) & (g <= extremes.top)));
  }
  rows.resize(count);
}

}  // namespace

bool needs_whole_block(std::size_t rows, std::size_t /*features*/) { return rows <= TUNE(DIRECT, 1024); }

template <class Real>
void Decomposition<Real>::solve(KernelRows<Real>& kernel, Dual& dual, const SolverOptions& options,
                                std::int64_t& steps, Run& run) {
  options_ = options;
  run_ = &run;
  steps_ = steps;
  smo_.restart();
  descend(kernel, dual, options.tolerance, 0);
  steps = steps_;
}

template <class Real>
bool Decomposition<Real>::must_stop() const {
  return steps_ >= stall_at_ || (options_.max_steps >= 0 && steps_ >= options_.max_steps) ||
         (options_.give_up != nullptr && *options_.give_up);
}

/// Leaves `chosen` empty where SMO should run on all rows.
template <class Real>
void Decomposition<Real>::choose_rows(const Dual& dual, Extremes extremes, std::size_t features,
                                      std::vector<Index>& chosen) {
  const std::size_t size = dual.size();
  const bool is_direct = needs_whole_block(size, features);
  list_movable(dual, extremes, chosen);
  if (options_.shrinking && size > TUNE(MINSHRINK, 128) && chosen.size() <= size * TUNE(SHRINK, 0.5)) return;
  if (is_direct) {
    chosen.clear();
    return;
  }

  // The free rows, which every move disturbs, and the worst violators in each direction.
  auto& [risers, fallers] = ranked_;
  risers.clear();
  fallers.clear();
  std::size_t free = 0;
  for (const Index i : chosen) free += dual.is_free(i);
  const bool keeps_free = free <= TUNE(MAXFREE, 700);
  std::size_t kept = 0;
  const double middle = (extremes.top + extremes.bottom) / 2;
  for (const Index i : chosen) {
    const double g = dual.gradient[i];
    if (keeps_free && dual.is_free(i)) {
      chosen[kept++] = i;
    } else if (dual.can_rise(i) && (!dual.can_fall(i) || g > middle)) {
      risers.emplace_back(-g, i);
    } else {
      fallers.emplace_back(g, i);
    }
  }
  chosen.resize(kept);
  const auto each = static_cast<std::size_t>(keeps_free ? TUNE(NEWROWS, 128) : TUNE(NEWROWS2, 256));
  for (auto& ranked : ranked_) {
    const std::size_t count = std::min(each, ranked.size());
    std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count));
    for (std::size_t k = 0; k < count; ++k) chosen.push_back(ranked[k].second);
  }
  std::ranges::sort(chosen);
}

template <class Real>
void Decomposition<Real>::descend(KernelRows<Real>& kernel, Dual& dual, double tolerance,
                                  std::size_t depth) {
  if (levels_.size() == depth) levels_.emplace_back();
  Level& level = levels_[depth];
  const KernelSpace& space = kernel.space();
  double best_gap = kEverything;
  for (;;) {
    const Extremes extremes = find_extremes(dual);
    const double gap = extremes.gap();
    if (depth == 0 && gap < best_gap / 2) {
      best_gap = gap;
      stall_at_ = steps_ + stall_steps<Real>(dual.size());
    }
    const double noise = space.rounding_error<Real>(kernel.points(), dual.beta, 0);
    const double goal = std::max(tolerance, TUNE(NOISE, 2) * noise);
    if (!(gap > goal) || must_stop()) return;

    const std::int64_t steps_before = steps_;
    level.moves.clear();
    choose_rows(dual, extremes, space.features(), level.chosen);
    if (level.chosen.empty()) {
      auto steps = static_cast<std::int64_t>(TUNE(BATCH, 1) * dual.size() + TUNE(BATCH0, 200));
      if (options_.max_steps >= 0) steps = std::min(steps, options_.max_steps - steps_);
      level.beta_before = dual.beta;
      steps_ += smo_.improve(kernel, dual, 0.95 * goal, steps, *run_);
      for (std::size_t i = 0; i < dual.size(); ++i) {
        level.moves.add(i, level.beta_before[i] - dual.beta[i]);
      }
    } else {
      const bool is_direct = needs_whole_block(level.chosen.size(), space.features());
      level.part_kernel.assign_part(kernel, level.chosen, is_direct ? kEverything : 0);
      level.part.assign_part(dual, level.chosen);
      descend(level.part_kernel, level.part, std::max(0.95 * goal, TUNE(REDUCE, 0.1) * gap), depth + 1);
      for (std::size_t k = 0; k < level.chosen.size(); ++k) {
        const Index i = level.chosen[k];
        level.moves.add(i, dual.beta[i] - level.part.beta[k]);
        dual.beta[i] = level.part.beta[k];
      }
    }
    if (steps_ == steps_before) return;
    kernel.add_rows(level.moves, dual.gradient, *run_);
    run_->poll();
  }
}

template class Decomposition<float>;
template class Decomposition<double>;

}  // namespace swarmsvm

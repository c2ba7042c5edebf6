#include "solvers/decomposition.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "solvers/tune.hpp"

namespace swarmsvm {
namespace {

double g_evals = 0; // STAT
constexpr double kEverything = std::numeric_limits<double>::infinity();

/// The share of the gap below which the gradient that SMO updates in float32 cannot be trusted.
constexpr double kSmoDigits = 1e-6;

/// SMO steps without the gap halving after which the solver has stalled.
template <class Real>
std::int64_t stall_steps(std::size_t rows) {
  const auto steps = 1'000'000 + 500 * static_cast<std::int64_t>(rows);
  return sizeof(Real) == sizeof(float) ? steps / 4 : steps;
}

}  // namespace

template <class Real>
void Decomposition<Real>::solve(KernelRows<Real>& kernel, Dual& dual, const SolverOptions& options,
                                std::int64_t& steps, Run& run) {
  options_ = options;
  run_ = &run;
  steps_ = steps;
  smo_.restart(dual.size());
  descend(kernel, dual, options.tolerance, 0);
  steps = steps_;
  if (TUNE(EV,0)) { printf("[%d ev %.0fM st %dk] ", int(sizeof(Real)), g_evals/1e6, int(steps/1000)); fflush(stdout); g_evals = 0; } // STAT
}

template <class Real>
bool Decomposition<Real>::must_stop() const {
  return steps_ >= stall_at_ || (options_.max_steps >= 0 && steps_ >= options_.max_steps) ||
         (options_.give_up != nullptr && *options_.give_up);
}

template <class Real>
void Decomposition<Real>::descend(KernelRows<Real>& kernel, Dual& dual, double tolerance,
                                  std::size_t depth) {
  if (levels_.size() == depth) levels_.emplace_back();
  Level& level = levels_[depth];
  level.chosen.clear();
  const KernelSpace& space = kernel.space();
  double best_gap = kEverything;
  for (;;) {
    settle_sides(dual);
    const Extremes extremes = find_extremes(dual);
    const double gap = extremes.gap();
    if (depth == 0 && gap < best_gap / 2) {
      best_gap = gap;
      stall_at_ = steps_ + stall_steps<Real>(dual.size());
    }
    const double noise = space.rounding_error<Real>(kernel.points(), dual.beta, 0);
    const double goal = std::max(tolerance, TUNE(NOISE, 2) * noise);
    if (!(gap > goal) || must_stop()) return;

    if (TUNE(TRACE,0)>depth) { int f=0; for (std::size_t i=0;i<dual.size();++i) f+=dual.is_free(i); printf("%*s%d n=%d gap=%.3g free=%d steps=%d moved=%d\n",int(depth*2),"",int(sizeof(Real)),int(dual.size()),gap,f,int(steps_),int(level.moves.rows.size())); } // STAT
    const std::int64_t steps_before = steps_;
    level.moves.clear();
    const double part_tolerance = chooser_.choose(dual, extremes, options_.shrinking, static_cast<std::size_t>(steps_), level.chosen);
    if (level.chosen.empty()) {
      auto steps = static_cast<std::int64_t>(TUNE(BATCH, 3) * dual.size() + TUNE(BATCH0, 400));
      if (options_.max_steps >= 0) steps = std::min(steps, options_.max_steps - steps_);
      if (TUNE(PREP, 1) && dual.size() > TUNE(PREPN, 200)) { list_free(dual, free_rows_);
      kernel.prepare(free_rows_, *run_); }
      level.beta_before = dual.beta;
      steps_ += smo_.improve(kernel, dual, std::max(0.95 * goal, kSmoDigits * gap), steps, *run_);
      level.moves.assign(dual.size(), std::identity{}, [&](Index i) { return level.beta_before[i] - dual.beta[i]; });
    } else {
      const bool is_direct = needs_whole_block(level.chosen.size());
      level.part_kernel.assign_part(kernel, level.chosen, is_direct ? kEverything : kPartCacheShare * kernel.cache_bytes());
      level.part.assign_part(dual, level.chosen);
      descend(level.part_kernel, level.part, std::max(0.95 * goal, part_tolerance), depth + 1);
      for (std::size_t k = 0; k < level.chosen.size(); ++k) {
        const Index i = level.chosen[k];
        level.moves.add(i, dual.beta[i] - level.part.beta[k]);
        dual.beta[i] = level.part.beta[k];
      }
    }
    if (steps_ == steps_before) return;
    if (!needs_whole_block(dual.size())) g_evals += double(level.moves.rows.size()) * dual.size(); // STAT
    kernel.add_rows(level.moves, dual.gradient, *run_);
    run_->poll();
  }
}

template class Decomposition<float>;
template class Decomposition<double>;

}  // namespace swarmsvm

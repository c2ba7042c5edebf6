#include "solvers/decomposition.hpp"

#include <algorithm>
#include <functional>

#include "data/row_lists.hpp"
#include "runtime/constants.hpp"

namespace swarmsvm {
namespace {

/// The share of the gap below which the gradient that SMO updates in float32 cannot be trusted.
constexpr double kSmoDigits = 1e-6;

/// In a smaller block, SMO may as well compute the rows one by one.
constexpr std::size_t kMinRowsToPrepare = 200;

/// Points with many rare features are slow to pack, and so far apart that most become support
/// vectors.
bool is_like_text(const KernelSpace& space) { return space.layout().rare_per_point >= 12; }

/// Columns beyond the CPU's caches make a row alone cost as much as tens of rows together.
bool is_bound_by_memory(const KernelSpace& space, std::size_t rows) {
  constexpr std::size_t most_values = 400'000;
  return space.layout().dense > 256 && rows * space.layout().dense > most_values;
}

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
}

template <class Real>
bool Decomposition<Real>::must_stop() const {
  return steps_ >= stall_at_ || (options_.max_steps >= 0 && steps_ >= options_.max_steps) ||
         (options_.give_up != nullptr && *options_.give_up);
}

/// A batch of steps, after which the gradient is refreshed and the rows are chosen again.
template <class Real>
void Decomposition<Real>::run_smo(KernelRows<Real>& kernel, Dual& dual, double tolerance,
                                  RowWeights& moves) {
  if (is_like_text(kernel.space())) {
    kernel.prepare(all_indices(dual.size()), *run_);
  } else if (is_bound_by_memory(kernel.space(), dual.size())) {
    kernel.prepare_all(*run_);
  } else if (dual.size() > kMinRowsToPrepare) {
    list_free(dual, free_rows_);
    kernel.prepare(free_rows_, *run_);
  }
  auto steps = static_cast<std::int64_t>(3 * dual.size() + 400);
  if (options_.max_steps >= 0) steps = std::min(steps, options_.max_steps - steps_);
  beta_before_ = dual.beta;
  steps_ += smo_.improve(kernel, dual, tolerance, steps, *run_);
  moves.assign(dual.size(), std::identity{},
               [&](Index i) { return beta_before_[i] - dual.beta[i]; });
}

template <class Real>
void Decomposition<Real>::descend(KernelRows<Real>& kernel, Dual& dual, double tolerance,
                                  std::size_t depth) {
  if (levels_.size() == depth) levels_.emplace_back();
  Level& level = levels_[depth];
  level.chosen.clear();
  const KernelSpace& space = kernel.space();
  double best_gap = kInfinity;
  for (;;) {
    settle_sides(dual);
    const Extremes extremes = find_extremes(dual);
    const double gap = extremes.gap();
    if (depth == 0 && gap < best_gap / 2) {
      best_gap = gap;
      stall_at_ = steps_ + stall_steps<Real>(dual.size());
    }
    const double noise = space.rounding_error<Real>(kernel.points(), dual.beta, 0);
    const double goal = std::max(tolerance, 2 * noise);
    if (!(gap > goal) || must_stop()) return;

    const std::int64_t steps_before = steps_;
    level.moves.clear();
    const double part_tolerance = chooser_.choose(
        dual, extremes, {options_.shrinking, is_like_text(space), static_cast<std::size_t>(steps_)},
        level.chosen);
    if (level.chosen.empty()) {
      run_smo(kernel, dual, std::max(0.95 * goal, kSmoDigits * gap), level.moves);
    } else {
      const bool is_direct = needs_whole_block(level.chosen.size());
      level.part_kernel.assign_part(kernel, level.chosen,
                                    is_direct ? kInfinity : kPartCacheShare * kernel.cache_bytes());
      level.part.assign_part(dual, level.chosen);
      descend(level.part_kernel, level.part, std::max(0.95 * goal, part_tolerance), depth + 1);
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

// Spreads the folds of a generation over threads, with a result that does not depend on them.
#pragma once

#include <any>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "search/evaluator.hpp"

namespace swarmsvm {

struct FoldTask {
  std::size_t chain;
  /// Which of the chain's folds, in an order that the evaluator chooses from the chain alone.
  std::size_t position;
  std::size_t worker;
  /// Set once the result can no longer be needed.
  const std::atomic<bool>& is_needless;
  /// What the first fold left, if this one starts from it.
  std::shared_ptr<const std::any> seed;
};

struct FoldOutcome {
  std::size_t fold = 0;
  /// One for each job of the chain.
  std::vector<FoldScore> scores;
  /// From the first fold of a single job, for its other folds.
  std::shared_ptr<const std::any> seed{};
};

struct WorkerPlan {
  std::size_t workers;
  /// What the budget has left beyond their needs.
  double spare_bytes;
};

/// As many workers as the budget holds. Throws OutOfMemory if that is none.
[[nodiscard]] WorkerPlan plan_workers(double worker_bytes, double budget_megabytes, const Run& run);

/// A thread keeps to one chain, whose kernel it has, and then takes the next. When none is left it
/// helps with the later folds of a running one. Outcomes count strictly in order of position, and
/// those past the point where a chain was settled are dropped. The later folds of a single job wait
/// for its first, from which they start.
void run_chains(std::span<const Chain> chains, const Batch& batch, std::size_t workers, Run& run,
                const std::function<FoldOutcome(const FoldTask&)>& score_fold);

}  // namespace swarmsvm

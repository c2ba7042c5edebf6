#include "search/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "runtime/checks.hpp"
#include "runtime/machine.hpp"
#include "swarmsvm/errors.hpp"

namespace swarmsvm {
namespace {

class Schedule {
 public:
  Schedule(std::span<const Chain> chains, const Batch& batch)
      : chains_(chains),
        batch_(batch),
        folds_(batch.jobs.front().card.folds().size()),
        states_(chains.size()) {}

  /// The next task of a worker whose last was on `chain`.
  std::optional<FoldTask> take(std::optional<std::size_t> chain, std::size_t worker) {
    const std::scoped_lock lock(mutex_);
    if (!chain || !has_work(*chain)) chain = pick_chain();
    if (!chain) return std::nullopt;
    State& state = states_[*chain];
    return FoldTask{*chain, state.handed_out++, worker, state.is_settled, state.seed};
  }

  /// Whether a worker without a task may yet get one.
  [[nodiscard]] bool has_waiting_folds() const { return unseeded_ > 0; }

  void report(const FoldTask& task, FoldOutcome outcome) {
    const std::scoped_lock lock(mutex_);
    const Chain& jobs = chains_[task.chain];
    State& state = states_[task.chain];
    if (task.position == 0) {
      state.seed = std::move(outcome.seed);
      if (jobs.size() == 1) --unseeded_;
    }
    state.outcomes.resize(folds_);
    state.outcomes[task.position] = std::move(outcome);
    while (!state.is_settled && !state.outcomes[state.counted].scores.empty()) {
      auto& [fold, scores, seed] = state.outcomes[state.counted++];
      for (std::size_t j = 0; j < jobs.size(); ++j)
        jobs[j]->card.record(fold, std::move(scores[j]));
      state.is_settled = std::ranges::all_of(jobs, &Job::is_settled);
      batch_.folds_done += jobs.size() * (1 + (state.is_settled ? folds_ - state.counted : 0));
    }
    if (state.is_settled) state.seed.reset();
  }

 private:
  struct State {
    std::size_t handed_out = 0;
    std::size_t counted = 0;
    std::vector<FoldOutcome> outcomes;
    std::shared_ptr<const std::any> seed;
    std::atomic<bool> is_settled = false;
  };

  [[nodiscard]] bool has_work(std::size_t chain) const {
    const State& state = states_[chain];
    return !state.is_settled && state.handed_out < folds_ &&
           (state.counted > 0 || chains_[chain].size() > 1);
  }

  std::optional<std::size_t> pick_chain() {
    if (started_ < chains_.size() && (started_ == 0 || !batch_.is_out_of_time())) {
      if (chains_[started_].size() == 1) ++unseeded_;
      return started_++;
    }
    std::optional<std::size_t> least_done;
    for (std::size_t chain = 0; chain < started_; ++chain) {
      if (has_work(chain) &&
          (!least_done || states_[chain].handed_out < states_[*least_done].handed_out)) {
        least_done = chain;
      }
    }
    return least_done;
  }

  std::span<const Chain> chains_;
  const Batch& batch_;
  std::size_t folds_;
  std::mutex mutex_;
  std::vector<State> states_;
  std::size_t started_ = 0;
  std::atomic<std::size_t> unseeded_ = 0;
};

}  // namespace

WorkerPlan plan_workers(double worker_bytes, double budget_megabytes, const Run& run) {
  require_positive("max_memory", budget_megabytes);
  const double budget = std::min(budget_megabytes * kMegabyte, usable_memory_bytes());
  if (worker_bytes > budget) {
    throw OutOfMemory(join("One thread of this search needs about ",
                           std::ceil(worker_bytes / kMegabyte), " MB, and it may use ",
                           std::floor(budget / kMegabyte),
                           " MB. Raise max_memory, or search on fewer rows or features."));
  }
  const std::size_t workers =
      std::min(run.threads(), static_cast<std::size_t>(budget / worker_bytes));
  return {workers, budget - static_cast<double>(workers) * worker_bytes};
}

void run_chains(std::span<const Chain> chains, const Batch& batch, std::size_t workers, Run& run,
                const std::function<FoldOutcome(const FoldTask&)>& score_fold) {
  if (chains.empty()) return;
  Schedule schedule(chains, batch);
  run.parallel_for(workers, [&](std::size_t /*item*/, std::size_t worker) {
    std::optional<std::size_t> chain;
    for (bool may_get_more = true; may_get_more; run.poll()) {
      may_get_more = schedule.has_waiting_folds();
      if (const auto task = schedule.take(chain, worker)) {
        chain = task->chain;
        schedule.report(*task, score_fold(*task));
        may_get_more = true;
      } else {
        may_get_more = may_get_more || schedule.has_waiting_folds();
        std::this_thread::yield();
      }
    }
  });
}

}  // namespace swarmsvm

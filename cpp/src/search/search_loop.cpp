// The optimiser proposes a generation, an evaluator scores it, and the optimiser hears the scores.
#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "data/row_lists.hpp"
#include "runtime/checks.hpp"
#include "runtime/constants.hpp"
#include "runtime/machine.hpp"
#include "runtime/stopwatch.hpp"
#include "search/evaluator.hpp"
#include "search/features.hpp"

namespace swarmsvm {
namespace {

/// Scored before unscored, converged before stopped short, and then by fitness.
/// `_ranks` in the Python package must agree.
auto merit(const Trial& trial) {
  const bool is_scored = !std::isnan(trial.mean_score);
  return std::tuple(is_scored, is_scored && trial.converged, is_scored ? trial.fitness : 0);
}

class SearchLoop {
 public:
  using Evaluate = std::function<void(const Batch&, Run&)>;

  SearchLoop(Evaluate evaluate, double ceiling, const SearchData& data,
             const SearchOptions& options, const Execution& execution)
      : evaluate_(std::move(evaluate)),
        ceiling_(ceiling),
        data_(data),
        options_(options),
        heartbeat_(execution.heartbeat),
        run_({.threads = execution.threads, .heartbeat = [this] { beat(); }}),
        selector_(data, options, run_) {}

  SearchResult run() {
    const auto optimizer = Optimizer::make(options_.method, selector_.space(), options_.seed);
    is_grid_ = optimizer->size().has_value();
    total_ = is_grid_ ? optimizer->size() : options_.budget.max_evaluations;
    const auto trial_bytes =
        static_cast<double>(2 * (data_.x.columns() + sizeof(FoldScore) * data_.folds.size()));
    require_memory(static_cast<double>(is_grid_ ? total_.value_or(0) : 0) * trial_bytes,
                   "The record of this grid", "Use a smaller grid, or a swarm.");
    minimize([this](std::span<const Proposal> proposals) { return score(proposals); }, *optimizer,
             options_.budget, [this] { return finish_generation(); });
    check_some_succeeded();
    return std::move(result_);
  }

 private:
  using Key = std::pair<std::vector<double>, Mask>;

  void beat() {
    if (heartbeat_) heartbeat_();
    if (!options_.progress) return;
    const double running =
        static_cast<double>(folds_done_) / static_cast<double>(data_.folds.size());
    options_.progress(static_cast<double>(result_.trials.size()) + running, total_);
  }

  [[nodiscard]] static double share_in_use(const Mask& support) {
    return static_cast<double>(std::ranges::count(support, 1)) /
           static_cast<double>(support.size());
  }

  [[nodiscard]] double reward_for(const Mask& support) const {
    return options_.feature_penalty * (1 - share_in_use(support));
  }

  [[nodiscard]] double needed_mean(const Proposal& proposal, const Mask& support) const {
    if (!options_.abandons) return -kInfinity;
    return (-proposal.cutoff - reward_for(support)) / (1 - options_.feature_penalty);
  }

  /// The loss that the optimiser hears is minus the fitness.
  std::vector<double> score(std::span<const Proposal> proposals) {
    std::vector<Mask> supports;
    std::vector<Job> jobs;
    std::vector<Scorecard*> cards;
    std::map<Scorecard*, std::size_t> job_of_card;
    const Scorecard blank(data_.folds.size(), ceiling_, options_.error_score);
    for (const Proposal& proposal : proposals) {
      const Point& point = proposal.point;
      const Mask& support = supports.emplace_back(selector_.support(point));
      const double needed = needed_mean(proposal, support);
      Scorecard& card = memory_.try_emplace({point.values, point.bits}, blank).first->second;
      cards.push_back(&card);
      if (card.settles(needed)) continue;
      const auto [entry, is_new] = job_of_card.try_emplace(&card, jobs.size());
      if (is_new) {
        jobs.push_back(
            {{selector_.values(point, share_in_use(support)), selector_.fold_masks(point)},
             needed,
             blank});
      }
      jobs[entry->second].needed_mean = std::min(jobs[entry->second].needed_mean, needed);
    }

    const double seconds = options_.budget.max_seconds.value_or(kInfinity) - stopwatch_.seconds();
    evaluate_({jobs, fold_order_, is_grid_, seconds, folds_done_}, run_);
    if (result_.trials.empty() && !is_grid_) put_hard_folds_first(jobs);
    folds_done_ = 0;
    for (const auto& [card, job] : job_of_card) *card = std::move(jobs[job].card);

    std::vector<double> losses;
    for (std::size_t i = 0; i < proposals.size(); ++i) {
      if (cards[i]->settles(needed_mean(proposals[i], supports[i]))) {
        losses.push_back(record(proposals[i].point, std::move(supports[i]), *cards[i]));
      }
    }
    return losses;
  }

  /// A candidate is abandoned sooner if it meets the hard folds first. They are judged once, by the
  /// better half of the first generation, which abandons none: so the order does not depend on
  /// abandoning.
  void put_hard_folds_first(std::span<const Job> jobs) {
    std::vector<const Scorecard*> cards;
    for (const Job& job : jobs) {
      if (job.card.is_complete() && !std::isnan(job.card.best_mean())) cards.push_back(&job.card);
    }
    std::ranges::stable_sort(cards, std::greater{}, &Scorecard::best_mean);
    cards.resize((cards.size() + 1) / 2);
    std::ranges::stable_sort(fold_order_, {}, [&](Index fold) {
      double sum = 0;
      for (const Scorecard* card : cards) sum += card->folds()[fold].score;
      return sum;
    });
  }

  double record(const Point& point, Mask support, const Scorecard& card) {
    Trial trial{.values = selector_.values(point, share_in_use(support)),
                .support = {},
                .folds = card.folds()};
    trial.abandoned = !card.is_complete();
    trial.converged = card.converged();
    if (!trial.abandoned) trial.mean_score = card.best_mean();
    trial.fitness = (1 - options_.feature_penalty) * card.best_mean() + reward_for(support);
    trial.support = std::move(support);
    const double loss = trial.converged ? -trial.fitness : kInfinity;
    auto& trials = result_.trials;
    if (!trials.empty() && merit(trial) > merit(trials[result_.best_trial])) {
      result_.best_trial = trials.size();
    }
    trials.push_back(std::move(trial));
    return loss;
  }

  bool finish_generation() {
    result_.history.push_back({result_.trials.size(), result_.best_trial, stopwatch_.seconds()});
    run_.poll();
    return options_.callback && options_.callback(result_);
  }

  void check_some_succeeded() const {
    const auto fails = [](const FoldScore& fold) { return !fold.error.empty(); };
    const Trial& best = result_.trials[result_.best_trial];
    const bool all_fits_failed = std::ranges::all_of(result_.trials, [&](const Trial& trial) {
      return std::ranges::all_of(trial.folds, fails);
    });
    if (!all_fits_failed && !std::isnan(best.mean_score)) return;
    const auto failure = std::ranges::find_if(best.folds, fails);
    throw std::invalid_argument(
        join("All ", result_.trials.size(), " candidates failed. The first: ",
             failure != best.folds.end() ? failure->error : "its score is NaN."));
  }

  Evaluate evaluate_;
  double ceiling_;
  const SearchData& data_;
  const SearchOptions& options_;
  std::function<void()> heartbeat_;
  Stopwatch stopwatch_;
  SearchResult result_;
  std::vector<Index> fold_order_ = all_indices(data_.folds.size());
  bool is_grid_ = false;
  std::optional<std::size_t> total_;
  std::atomic<std::size_t> folds_done_ = 0;
  /// What is known of every point so far. An abandoned one holds a bound, which may not settle a
  /// later proposal with a looser cutoff.
  std::map<Key, Scorecard> memory_;
  Run run_;
  FeatureSelector selector_;
};

}  // namespace

SearchResult run_search(const std::function<void(const Batch&, Run&)>& evaluate, double ceiling,
                        const SearchData& data, const SearchOptions& options,
                        const Execution& execution) {
  require(options.feature_penalty >= 0 && options.feature_penalty < 1,
          "feature_penalty must be at least 0 and below 1; got ", options.feature_penalty, ".");
  require(!options.coordinates.empty() || options.selection != Selection::none ||
              std::holds_alternative<GridSearch>(options.method),
          "There is nothing to search: give a param_space, or set select_features.");
  return SearchLoop(evaluate, ceiling, data, options, execution).run();
}

}  // namespace swarmsvm

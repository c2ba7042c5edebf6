// What the search loop asks of a model family.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "data/metrics.hpp"
#include "runtime/run.hpp"
#include "runtime/stopwatch.hpp"
#include "swarmsvm/search.hpp"

namespace swarmsvm {

/// The folds of a candidate that have been scored, in the order that its evaluator takes them.
class Scorecard {
 public:
  /// No fold scores above `ceiling`. A failed fold gets `error_score` or, without one, throws.
  Scorecard(std::size_t folds, double ceiling, std::optional<double> error_score);

  void record(std::size_t fold, FoldScore score);

  [[nodiscard]] const std::vector<FoldScore>& folds() const { return folds_; }
  [[nodiscard]] bool has(std::size_t fold) const { return is_recorded_[fold]; }
  [[nodiscard]] bool is_complete() const { return recorded_ == folds_.size(); }
  [[nodiscard]] bool converged() const { return converged_; }

  /// The mean score if the remaining folds were perfect; NaN after a fold of NaN.
  [[nodiscard]] double best_mean() const;

  /// Whether more folds would tell nothing about reaching this mean.
  [[nodiscard]] bool settles(double needed_mean) const;

 private:
  std::vector<FoldScore> folds_;
  std::vector<bool> is_recorded_;
  double ceiling_;
  std::optional<double> error_score_;
  std::size_t recorded_ = 0;
  double sum_ = 0;
  bool converged_ = true;
};

struct Job {
  Candidate candidate;
  /// The mean score below which the candidate cannot affect the search.
  double needed_mean = 0;
  Scorecard card;

  [[nodiscard]] bool is_settled() const { return card.settles(needed_mean); }
};

/// Jobs that are scored together, fold by fold, because each can start from the one before.
using Chain = std::vector<Job*>;

/// One generation's new candidates.
struct Batch {
  std::span<Job> jobs;
  std::span<const Index> fold_order;
  /// Every fold of every job will be wanted, so jobs may start from each other's solutions.
  bool is_exhaustive;
  /// Once it has passed, jobs that have not started need not; the first one always runs.
  double seconds;
  /// The folds that were scored or turned out to be needless.
  std::atomic<std::size_t>& folds_done;
  Stopwatch stopwatch{};

  [[nodiscard]] bool is_out_of_time() const { return stopwatch.seconds() >= seconds; }
};

class Evaluator {
 public:
  Evaluator() = default;
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  virtual ~Evaluator() = default;

  /// The highest score that a fold can have.
  [[nodiscard]] virtual double ceiling() const { return std::numeric_limits<double>::infinity(); }

  /// By default each job is alone.
  [[nodiscard]] virtual std::vector<Chain> form_chains(const Batch& batch) const;

  /// Records folds until each job is settled. The data has been checked.
  void evaluate(const Batch& batch, Run& run);

 private:
  /// Called once, before the first batch.
  virtual void prepare(Run& /*run*/) {}
  virtual void score_batch(const Batch& batch, Run& run) = 0;

  bool is_prepared_ = false;
};

/// They keep references to all three.
[[nodiscard]] std::unique_ptr<Evaluator> make_evaluator(const SearchData&, const SvmSearch&,
                                                        const SearchOptions&);
[[nodiscard]] std::unique_ptr<Evaluator> make_evaluator(const SearchData&, const TwinSearch&,
                                                        const SearchOptions&);
[[nodiscard]] std::unique_ptr<Evaluator> make_evaluator(const SearchData&, const FalkSearch&,
                                                        const SearchOptions&);
[[nodiscard]] std::unique_ptr<Evaluator> make_evaluator(const SearchData&, const NaiveBayesSearch&,
                                                        const SearchOptions&);
[[nodiscard]] std::unique_ptr<Evaluator> make_evaluator(const SearchData&, const CandidateScorer&,
                                                        const SearchOptions&);

/// How the predictions for a fold are scored.
struct Scoring {
  const SearchData& data;
  Metric metric;
  Index positive_class;
  std::size_t classes;

  /// The rows are the fold's test rows, in order, which it may change. Throws std::invalid_argument
  /// where a metric is undefined.
  [[nodiscard]] FoldScore score(std::size_t fold, std::span<ScoredRow> rows) const;
};

/// Checks the labels, and that the metrics suit them.
[[nodiscard]] std::size_t count_classes(const SearchData& data, Metric metric,
                                        Index positive_class);

/// The one search loop, over checked data. `evaluate` scores a batch, and no fold scores above
/// `ceiling`.
[[nodiscard]] SearchResult run_search(const std::function<void(const Batch&, Run&)>& evaluate,
                                      double ceiling, const SearchData& data,
                                      const SearchOptions& options, const Execution& execution);

}  // namespace swarmsvm

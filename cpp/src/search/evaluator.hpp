// What the search loop asks of a model family.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "runtime/run.hpp"
#include "swarmsvm/search.hpp"

namespace swarmsvm {

/// The folds of a candidate that have been scored, in the order that its evaluator takes them.
class Scorecard {
 public:
  /// No fold scores above `ceiling`. A failed fold gets `error_score` or, without one, throws.
  Scorecard(std::size_t folds, double ceiling, std::optional<double> error_score);

  void record(std::size_t fold, FoldScore score);

  [[nodiscard]] const std::vector<FoldScore>& folds() const { return folds_; }
  [[nodiscard]] bool is_complete() const { return recorded_ == folds_.size(); }
  [[nodiscard]] bool converged() const { return converged_; }

  /// The mean score if the remaining folds were perfect; NaN after a fold of NaN.
  [[nodiscard]] double best_mean() const;

  /// Whether more folds would tell nothing about reaching this mean.
  [[nodiscard]] bool settles(double needed_mean) const;

 private:
  std::vector<FoldScore> folds_;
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

/// One generation's new candidates.
struct Batch {
  std::span<Job> jobs;
  /// Every fold of every job will be wanted, so jobs may start from each other's solutions.
  bool is_exhaustive;
  /// Once this is true, jobs that have not started need not; the first one always runs.
  std::function<bool()> is_out_of_time;
  /// The folds that were scored or turned out to be needless.
  std::atomic<std::size_t>& folds_done;
};

class Evaluator {
 public:
  Evaluator() = default;
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  virtual ~Evaluator() = default;

  /// The highest score that a fold can have.
  [[nodiscard]] virtual double ceiling() const { return std::numeric_limits<double>::infinity(); }

  /// Called once, after the data has been checked.
  virtual void prepare(Run& /*run*/) {}

  /// Records folds until each job is settled.
  virtual void evaluate(const Batch& batch, Run& run) = 0;
};

/// Checks the labels, and that the metric suits them.
[[nodiscard]] std::size_t count_classes(const SearchData& data, Metric metric,
                                        Index positive_class);

/// The one search loop.
[[nodiscard]] SearchResult run_search(Evaluator& evaluator, const SearchData& data,
                                      const SearchOptions& options, const Execution& execution);

}  // namespace swarmsvm

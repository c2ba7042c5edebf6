// What the search loop asks of a model family.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "runtime/run.hpp"
#include "runtime/stopwatch.hpp"
#include "search/scorecard.hpp"
#include "swarmsvm/search.hpp"

namespace swarmsvm {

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
  /// Called before the first batch, and again if it threw.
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

/// The one search loop, over checked data. `evaluate` scores a batch, and no fold scores above
/// `ceiling`.
[[nodiscard]] SearchResult run_search(const std::function<void(const Batch&, Run&)>& evaluate,
                                      double ceiling, const SearchData& data,
                                      const SearchOptions& options, const Execution& execution);

}  // namespace swarmsvm

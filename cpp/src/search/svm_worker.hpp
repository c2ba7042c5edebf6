// One thread's share of an SVM search.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <vector>

#include "data/distinct_rows.hpp"
#include "data/metrics.hpp"
#include "models/formulation.hpp"
#include "models/voting.hpp"
#include "search/fold_plan.hpp"
#include "search/scheduler.hpp"
#include "solvers/warm_start.hpp"

namespace swarmsvm {

/// What all workers of a search read.
struct SvmSearchContext {
  const SearchData& data;
  const SvmSearch& model;
  SvmTask task = SvmTask::classification;
  /// Regression runs as one pair of classes, of which the second is empty.
  std::size_t classes = 0;
  std::vector<Index> labels{};
  /// Equal for the rows that have the same label or target.
  std::vector<Index> outcomes{};
  FoldColumns fold_columns{};
  std::span<const Index> fold_order{};
  /// The most values that a row has after preprocessing.
  std::size_t widest = 0;
  /// What each worker may spend on kernel values beyond those that the solver needs.
  double cache_bytes = 0;
};

/// The solution of a candidate's first fold, from which its other folds start in about half the
/// time.
struct SvmSeed {
  struct Pair {
    double limit = 0;
    DualProblem solution;
  };

  std::vector<Index> point_of_row;
  /// For each point, one against every class.
  std::vector<RowHint> hints;
  std::vector<Pair> pairs;
};

/// Keeps the kernel of the last fold for the next. What it keeps saves time and changes no result.
class SvmWorker {
 public:
  explicit SvmWorker(const SvmSearchContext& context) : context_(&context) {}

  /// Chains are numbered anew in each generation.
  void forget_chain() { chain_.reset(); }

  /// The chain's jobs differ only in C, which ascends.
  FoldOutcome score(const Chain& chain, const FoldTask& task, Run& run);

 private:
  void load_group(const FoldGroup& group);
  void load_fold(const Fold& fold, const SvmOptions& options);
  [[nodiscard]] KernelBlock& block_of_pair(std::size_t pair);
  void solve_pair(std::size_t pair, const FoldTask& task, std::span<FoldScore> scores,
                  SvmSeed* new_seed, Run& run);
  void read_seed(const SvmSeed& seed, std::size_t pair, std::span<const Index> points);
  void write_seed(SvmSeed& seed, std::size_t pair, std::span<const Index> points) const;
  void vote(ClassPair pair, Ballot& ballot, Run& run);
  [[nodiscard]] FoldScore score_ballot(std::size_t fold, const Ballot& ballot);

  const SvmSearchContext* context_;

  // Of the chain.
  std::optional<std::size_t> chain_;
  std::vector<SvmOptions> options_;
  std::vector<FoldGroup> groups_;

  // Of the fold group. A point is a distinct row.
  const FoldGroup* group_ = nullptr;
  std::vector<Index> sources_;
  DistinctRows distinct_;
  StoredRows points_;
  KernelSpace space_;
  std::vector<double> targets_;
  std::vector<std::vector<Index>> training_points_;  ///< By class, over all folds of the group.
  std::vector<ClassPair> pairs_;
  bool keeps_every_pair_ = false;
  std::deque<KernelBlock> blocks_;
  std::vector<std::optional<std::size_t>> pair_in_block_;

  // Of the fold.
  std::vector<double> costs_;
  std::vector<bool> is_trained_;  ///< By class.
  std::vector<Index> test_points_;
  std::vector<Index> test_column_;  ///< By point.
  KernelBlock test_block_;
  std::vector<Ballot> ballots_;  ///< By job.

  std::vector<Index> pair_points_;
  std::vector<RowHint> hints_;
  Formulation formulation_;
  std::vector<double> values_;
  std::vector<ScoredRow> scored_;
};

}  // namespace swarmsvm

#include "search/svm_worker.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "compute/dispatch.hpp"
#include "data/eigen_views.hpp"
#include "data/row_lists.hpp"
#include "data/validation.hpp"
#include "models/svm_options.hpp"
#include "runtime/checks.hpp"
#include "runtime/stopwatch.hpp"
#include "search/scoring.hpp"

namespace swarmsvm {
namespace {

/// Of a worker's cache, the share for training blocks. The rest is for the test rows' block.
constexpr double kTrainingShare = 0.8;

}  // namespace

FoldOutcome SvmWorker::score(const Chain& chain, const FoldTask& task, Run& run) {
  const Stopwatch stopwatch;
  if (chain_ != task.chain) {
    options_.clear();
    for (const Job* job : chain)
      options_.push_back(context_->model.options_at(job->candidate.values));
    groups_ = group_folds(context_->fold_columns, context_->fold_order, chain[0]->candidate,
                          options_[0].kernel);
    chain_ = task.chain;
    group_ = nullptr;
  }
  std::size_t position = task.position;
  auto group = groups_.begin();
  for (; position >= group->folds.size(); ++group) position -= group->folds.size();
  FoldOutcome outcome{group->folds[position], std::vector<FoldScore>(chain.size())};
  const Fold& fold = context_->data.folds[outcome.fold];

  try {
    for (const SvmOptions& options : options_) check_options(options, context_->classes);
    if (group_ != &*group) load_group(*group);
    load_fold(fold, options_[0]);
    // An iteration limit counts from a cold start, as it does in the refit.
    std::optional<SvmSeed> seed;
    if (task.position == 0 && chain.size() == 1 && options_[0].max_iterations < 0 &&
        context_->task == SvmTask::classification && !options_[0].nu) {
      seed = {distinct_.of_rows(), std::vector<RowHint>(costs_.size() * context_->classes),
              std::vector<SvmSeed::Pair>(pairs_.size())};
    }
    for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
      solve_pair(pair, task, outcome.scores, seed ? &*seed : nullptr, run);
    }
    if (seed) outcome.seed = std::make_shared<const std::any>(std::move(*seed));
    const double fit_seconds = stopwatch.seconds();
    for (std::size_t j = 0; j < chain.size(); ++j) {
      const Stopwatch scoring;
      const bool converged = outcome.scores[j].converged;
      outcome.scores[j] = score_ballot(outcome.fold, ballots_[j]);
      outcome.scores[j].converged = converged;
      outcome.scores[j].score_seconds = scoring.seconds();
      outcome.scores[j].fit_seconds = fit_seconds / static_cast<double>(chain.size());
    }
  } catch (const std::invalid_argument& error) {
    std::ranges::fill(outcome.scores, FoldScore{.error = error.what()});
  }
  return outcome;
}

void SvmWorker::load_group(const FoldGroup& group) {
  group_ = nullptr;
  const SearchData& data = context_->data;
  require(!group.columns.empty(),
          "The selected features have no values in a fold's training rows.");
  std::vector<Index> sources;
  for (const OutputColumn& column : group.columns) {
    if (sources.empty() || sources.back() != column.source) sources.push_back(column.source);
  }
  if (data.x.is_sparse() && sources_.empty()) distinct_.assign(data.x, context_->outcomes);
  if (!data.x.is_sparse() && sources != sources_)
    distinct_.assign(data.x.dense(), sources, context_->outcomes);
  sources_ = std::move(sources);

  const auto first_rows = distinct_.first_rows();
  transform_rows(data.x, first_rows, group.columns, points_);
  const DataView points = points_.view(group.columns.size());
  check_values(points);
  require(group.kernel.type != KernelType::precomputed,
          "A native search takes no precomputed kernel.");
  space_.assign(points, group.kernel);
  targets_.resize(data.targets.empty() ? 0 : first_rows.size());
  for (std::size_t p = 0; p < targets_.size(); ++p) targets_[p] = data.targets[first_rows[p]];

  std::vector<std::uint8_t> is_used(first_rows.size());
  for (const std::size_t fold : group.folds) {
    for (const Index row : data.folds[fold].train) is_used[distinct_.of_row(row)] = 1;
  }
  training_points_.resize(context_->classes);
  for (auto& list : training_points_) list.clear();
  for (Index point = 0; point < is_used.size(); ++point) {
    if (is_used[point] != 0) training_points_[context_->labels[first_rows[point]]].push_back(point);
  }
  if (pairs_.empty()) {
    pairs_ = class_pairs(context_->classes);
    // Judged on all rows, so that it holds for every candidate and the blocks' memory stays
    // bounded.
    std::vector<std::size_t> sizes(context_->classes);
    for (const Index label : context_->labels) ++sizes[label];
    double bytes = 0;
    for (const auto [a, b] : pairs_) bytes += block_bytes(sizes[a] + sizes[b], context_->widest);
    keeps_every_pair_ = bytes <= (1 - kPartCacheShare) * kTrainingShare * context_->cache_bytes;
    blocks_.resize(keeps_every_pair_ ? pairs_.size() : 1);
  }
  pair_in_block_.assign(blocks_.size(), std::nullopt);
  group_ = &group;
}

void SvmWorker::load_fold(const Fold& fold, const SvmOptions& options) {
  const SearchData& data = context_->data;
  const auto first_rows = distinct_.first_rows();
  std::vector<double> class_sizes(context_->classes);
  costs_.assign(first_rows.size(), 0.0);
  for (const Index row : fold.train) {
    const double weight = weight_of(data.fit_weights, row);
    costs_[distinct_.of_row(row)] += weight;
    class_sizes[context_->labels[row]] += weight > 0 ? 1 : 0;
  }
  const std::vector<double> factors =
      context_->task == SvmTask::regression
          ? class_factors({}, class_sizes)
          : class_factors({options.class_weights, options.balance_classes}, class_sizes);
  for (std::size_t p = 0; p < costs_.size(); ++p)
    costs_[p] *= factors[context_->labels[first_rows[p]]];
  is_trained_.resize(context_->classes);
  for (std::size_t c = 0; c < factors.size(); ++c) is_trained_[c] = class_sizes[c] * factors[c] > 0;
  if (context_->task == SvmTask::regression) {
    require(is_trained_[0], "Every training row of a fold has zero weight.");
    is_trained_[1] = true;
  }
  check_class_count(static_cast<std::size_t>(std::ranges::count(is_trained_, true)));

  constexpr Index absent = std::numeric_limits<Index>::max();
  test_points_.clear();
  test_column_.assign(first_rows.size(), absent);
  for (const Index row : fold.test) {
    const Index point = distinct_.of_row(row);
    if (test_column_[point] != absent) continue;
    test_column_[point] = static_cast<Index>(test_points_.size());
    test_points_.push_back(point);
  }
  const bool is_read_again = options_.size() > 1 || pairs_.size() > 1;
  test_block_.assign(space_, all_indices(first_rows.size()), test_points_,
                     is_read_again ? (1 - kTrainingShare) * context_->cache_bytes : 0);
  ballots_.resize(options_.size());
  for (Ballot& ballot : ballots_) ballot.reset(test_points_.size(), context_->classes);
}

KernelBlock& SvmWorker::block_of_pair(std::size_t pair) {
  const std::size_t slot = keeps_every_pair_ ? pair : 0;
  if (pair_in_block_[slot] != pair) {
    list_multipliers(context_->task, options_[0], training_points_[pairs_[pair].first],
                     training_points_[pairs_[pair].second], pair_points_);
    blocks_[slot].assign(
        space_, pair_points_, pair_points_,
        useful_cache_bytes(space_, pair_points_.size(), kTrainingShare * context_->cache_bytes));
    pair_in_block_[slot] = pair;
  }
  return blocks_[slot];
}

/// Rows of the block that this fold does not train on have no room between their bounds.
void SvmWorker::solve_pair(std::size_t pair, const FoldTask& task, std::span<FoldScore> scores,
                           SvmSeed* new_seed, Run& run) {
  const auto [first, second] = pairs_[pair];
  if (!is_trained_[first] || !is_trained_[second]) return;
  KernelBlock& block = block_of_pair(pair);
  for (std::size_t j = 0; j < options_.size(); ++j) {
    if (j == 0) {
      formulation_.pose(
          {context_->task, block.points(), training_points_[first].size(), costs_, targets_},
          options_[0]);
      if (task.seed) read_seed(std::any_cast<const SvmSeed&>(*task.seed), pair, block.points());
    } else {
      formulation_.problem().scale_bounds(options_[j].c / options_[j - 1].c);
    }
    const SolverOutcome outcome = formulation_.solve(block, options_[j], run, &task.is_needless);
    scores[j].converged = scores[j].converged && outcome.termination == Termination::converged;
    vote(pairs_[pair], ballots_[j], run);
  }
  if (new_seed != nullptr) write_seed(*new_seed, pair, block.points());
}

void SvmWorker::read_seed(const SvmSeed& seed, std::size_t pair, std::span<const Index> points) {
  const auto& [limit, solution] = seed.pairs[pair];
  if (limit == 0) return;
  const auto [first, second] = pairs_[pair];
  hints_.resize(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Index point = seed.point_of_row[distinct_.first_rows()[points[i]]];
    hints_[i] = seed.hints[point * context_->classes +
                           (i < training_points_[first].size() ? second : first)];
  }
  start_from_hints(formulation_.problem(), hints_, limit,
                   group_ == groups_.data() ? &solution : nullptr);
}

void SvmWorker::write_seed(SvmSeed& seed, std::size_t pair, std::span<const Index> points) const {
  const auto [first, second] = pairs_[pair];
  const HintWriter writer(formulation_.problem().dual);
  seed.pairs[pair].limit = writer.limit();
  if (group_->folds.size() > 1) seed.pairs[pair].solution = formulation_.problem();
  for (std::size_t i = 0; i < points.size(); ++i) {
    seed.hints[points[i] * context_->classes +
               (i < training_points_[first].size() ? second : first)] = writer.trained(i);
  }
  for (std::size_t column = 0; column < test_points_.size(); ++column) {
    const Index point = test_points_[column];
    const Index label = context_->labels[distinct_.first_rows()[point]];
    if (costs_[point] > 0 || (label != first && label != second)) continue;
    seed.hints[point * context_->classes + (label == first ? second : first)] =
        writer.held_out((label == first ? 1 : -1) - values_[column]);
  }
}

void SvmWorker::vote(ClassPair pair, Ballot& ballot, Run& run) {
  const auto& [terms, bias] = formulation_.machine();
  values_.assign(compute::padded(test_points_.size()), 0.0);
  if (formulation_.problem().precision == Precision::float32) {
    test_block_.in<float>().add_rows(terms, values_, run);
  } else {
    test_block_.in<double>().add_rows(terms, values_, run);
  }
  as_array(values_) += bias;
  ballot.add(pair, values_.data());
}

FoldScore SvmWorker::score_ballot(std::size_t fold, const Ballot& ballot) {
  const SearchData& data = context_->data;
  scored_.clear();
  for (const Index row : data.folds[fold].test) {
    const Index column = test_column_[distinct_.of_row(row)];
    scored_.push_back({.label = context_->labels[row],
                       .predicted = ballot.winner(column, options_[0].break_ties),
                       .value = ballot.confidence(column, data.targets.empty() ? 1 : 0),
                       .target = data.targets.empty() ? 0 : data.targets[row],
                       .weight = weight_of(data.score_weights, row)});
  }
  const SvmSearch& model = context_->model;
  return Scoring{data, model.metric, model.positive_class, context_->classes}.score(fold, scored_);
}

}  // namespace swarmsvm

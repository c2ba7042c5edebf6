#include "models/falk/local_validation.hpp"

#include <algorithm>

#include "compute/dispatch.hpp"
#include "data/row_lists.hpp"
#include "runtime/machine.hpp"

namespace swarmsvm::falk {
namespace {

constexpr std::size_t kLocalFolds = 5;
/// The fold of the rows that are always trained on, and one that holds out none.
constexpr std::size_t kNeverHeldOut = kLocalFolds + 1;
constexpr std::size_t kAllRows = kLocalFolds;

}  // namespace

std::vector<double> LocalValidator::costs_without(std::size_t fold, double balance) const {
  TrainingSet set = all_;
  for (std::size_t row = 0; row < set.costs.size(); ++row) {
    if (fold_of_row_[row] == fold) set.costs[row] = 0;
  }
  std::erase_if(set.rows_of_class, [&](const std::vector<Index>& rows) {
    return std::ranges::all_of(rows, [&](Index row) { return set.costs[row] == 0; });
  });
  if (set.rows_of_class.size() > 1) balance_costs(set, balance);
  return set.costs;
}

void LocalValidator::prepare_kernel(const Sites& sites, const FalkOptions& options, Run& run) {
  rows_.make_space(sites, options);
  const std::vector<Index> rows = all_indices(all_.costs.size());
  const double bytes = options.svm.cache_megabytes * kMegabyte / 4;
  has_whole_ = share_kernel(rows_.space(), rows, bytes, whole_, run);
  to_scored_.assign(rows_.space(), rows, scored_rows_, bytes);
}

void LocalValidator::solve(ClassPair pair, std::span<const double> costs, SvmOptions options,
                           bool is_warm, Run& run) {
  const auto& positives = all_.rows_of_class[pair.first];
  const auto& negatives = all_.rows_of_class[pair.second];
  const auto is_trained = [&](Index row) { return costs[row] > 0; };
  const bool has_positives = std::ranges::any_of(positives, is_trained);
  values_.assign(compute::padded(scored_rows_.size()), has_positives ? 1 : -1);
  if (!has_positives || std::ranges::none_of(negatives, is_trained)) return;
  if (options.nu) options.nu = std::min(*options.nu, feasible_nu(costs, positives, negatives));
  formulation_.pose({all_.task, pair_rows_, positives.size(), costs}, options);
  if (is_warm) start_from_hints(formulation_.problem(), hints_, hint_limit_, &solution_);
  formulation_.solve(block_, options, run);
  std::ranges::fill(values_, formulation_.machine().bias);
  to_scored_.add_rows(formulation_.machine().terms, values_, run);
}

void LocalValidator::vote(ClassPair pair, Candidate& candidate, Run& run) {
  const auto& [options, costs, ballot] = candidate;
  solve(pair, costs[kAllRows], options, false, run);
  std::vector<double> held_out = values_;
  // An iteration limit counts from a cold start, as it does in the final fit.
  const bool is_warm = !options.nu && options.max_iterations < 0;
  if (is_warm) {
    solution_ = formulation_.problem();
    const HintWriter writer(solution_.dual);
    hints_.resize(pair_rows_.size());
    for (std::size_t i = 0; i < hints_.size(); ++i) hints_[i] = writer.trained(i);
    hint_limit_ = writer.limit();
  }
  for (std::size_t fold = 0; fold < kLocalFolds; ++fold) {
    const auto is_unchanged = [&](Index row) { return costs[fold][row] == costs[kAllRows][row]; };
    if (std::ranges::all_of(pair_rows_, is_unchanged)) continue;
    solve(pair, costs[fold], options, is_warm, run);
    for (std::size_t p = fold; p < scored_rows_.size(); p += kLocalFolds) held_out[p] = values_[p];
  }
  candidate.ballot.add(pair, held_out.data());
}

std::vector<std::vector<ScoredRow>> LocalValidator::predict(const FalkBuilder& data,
                                                            std::span<const Index> points,
                                                            std::size_t inner,
                                                            std::span<const FalkOptions> candidates,
                                                            Run& run) {
  std::vector<std::vector<ScoredRow>> predictions(candidates.size());
  if (points.size() == 1) return predictions;
  const Sites& sites = data.sites;
  LocalSvm listed;
  all_ = rows_.list(sites, points, false, listed);
  const std::span<const Index> scored = sites.leading(points, inner);
  scored_rows_.clear();
  fold_of_row_.clear();
  for (std::size_t p = 0; p < scored.size(); ++p) {
    scored_rows_.push_back(static_cast<Index>(fold_of_row_.size()));
    fold_of_row_.insert(fold_of_row_.end(), sites.at(scored[p]).size(), p % kLocalFolds);
  }
  fold_of_row_.resize(all_.costs.size(), kNeverHeldOut);

  std::vector<Candidate> tried;
  for (const FalkOptions& options : candidates) {
    Candidate& candidate = tried.emplace_back(Candidate{options.svm, {}, {}});
    for (std::size_t fold = 0; fold <= kAllRows; ++fold)
      candidate.costs.push_back(costs_without(fold, options.balance));
    candidate.ballot.reset(scored.size(), listed.classes.size());
  }
  if (listed.classes.size() > 1) prepare_kernel(sites, candidates[0], run);
  for (const ClassPair pair : class_pairs(listed.classes.size())) {
    const SvmOptions& options = candidates[0].svm;
    list_multipliers(all_.task, options, all_.rows_of_class[pair.first],
                     all_.rows_of_class[pair.second], pair_rows_);
    const double bytes = useful_cache_bytes(rows_.space(), pair_rows_.size(),
                                            options.cache_megabytes * kMegabyte / 2);
    block_.assign(rows_.space(), pair_rows_, pair_rows_, bytes, has_whole_ ? &whole_ : nullptr);
    for (Candidate& candidate : tried) vote(pair, candidate, run);
  }

  const Classes& known = data.classes;
  for (std::size_t c = 0; c < tried.size(); ++c) {
    for (std::size_t p = 0; p < scored.size(); ++p) {
      const Ballot& ballot = tried[c].ballot;
      const Index winner = listed.classes[ballot.winner(p, false)];
      // It counts only with two classes in all, and is positive for the second.
      const double alone = winner == 1 ? 1 : -1;
      const double value = listed.classes.size() > 1 ? ballot.confidence(p, 1) : alone;
      for (const auto& [label, rows, cost] : sites.at(scored[p])) {
        predictions[c].push_back(
            {known.labels[label], known.labels[winner], value, 0, cost / known.factors[label]});
      }
    }
  }
  return predictions;
}

}  // namespace swarmsvm::falk

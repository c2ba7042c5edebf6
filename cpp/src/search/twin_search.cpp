// search_twin: gathers the candidates that differ only in C1 and C2.
#include <algorithm>
#include <cmath>

#include "runtime/stopwatch.hpp"
#include "search/axes.hpp"
#include "search/scheduler.hpp"
#include "search/scoring.hpp"
#include "search/shared_work.hpp"
#include "search/twin_fold.hpp"

namespace swarmsvm {
namespace {

TwinOptions with_number(TwinParameter parameter, double value) {
  using enum TwinParameter;
  require(parameter != kernel && parameter != loss && parameter != is_geometric &&
              parameter != class_weights && parameter != all,
          kNotNumeric);
  require(value >= 1 || (parameter != basis_size && parameter != directions),
          "n_basis and n_directions must be 1 or more; got ", value, ".");
  TwinOptions options;
  options.c = options.ridge = {value, value};
  options.tolerance = value;
  options.kernel = kernel_with_number(value);
  options.basis_size = options.directions = static_cast<std::size_t>(std::clamp(value, 1.0, 1e9));
  return options;
}

void copy_parameter(TwinParameter parameter, const TwinOptions& from, TwinOptions& to) {
  switch (parameter) {
    using enum TwinParameter;
    case c1: to.c[0] = from.c[0]; break;
    case c2: to.c[1] = from.c[1]; break;
    case ridge: to.ridge = from.ridge; break;
    case loss: to.loss = from.loss; break;
    case basis_size: to.basis_size = from.basis_size; break;
    case directions: to.directions = from.directions; break;
    case is_geometric: to.is_geometric = from.is_geometric; break;
    case tolerance: to.tolerance = from.tolerance; break;
    case class_weights:
      to.class_weights = from.class_weights;
      to.balance_classes = from.balance_classes;
      break;
    case all: to = from; break;
    default: copy_kernel_parameter(parameter, from.kernel, to.kernel);
  }
}

/// What a TwinFold follows from.
struct FoldKey {
  std::size_t fold;
  TwinOptions options;
  Mask mask;

  bool operator==(const FoldKey&) const = default;
};

/// The candidates of one chain.
struct Family {
  TwinOptions options;
  std::vector<std::array<double, 2>> penalties;
};

class TwinEvaluator final : public Evaluator {
 public:
  TwinEvaluator(const SearchData& data, const TwinSearch& model, const SearchOptions& options)
      : data_(data), model_(model), options_(options) {}

  [[nodiscard]] double ceiling() const override { return best_score(model_.metric); }

  void prepare(Run& run) override {
    classes_ = count_classes(data_, model_.metric, model_.positive_class);
    survey_axes();
    columns_ = fit_fold_columns(data_, run);
    for (std::size_t f = 0; f < data_.folds.size(); ++f) {
      std::vector<std::vector<Index>> rows(classes_);
      for (const Index row : data_.folds[f].train) rows[data_.labels[row]].push_back(row);
      largest_pair_ = std::max(largest_pair_, twin::largest_pair(rows));
      widest_ = std::max(widest_, columns_[f].size());
      test_rows_ = std::max(test_rows_, data_.folds[f].test.size());
    }
  }

  void score_batch(const Batch& batch, Run& run) override {
    const std::vector<Chain> chains = form_chains(batch);
    std::vector<Family> families;
    for (const Chain& chain : chains) {
      Family& family = families.emplace_back(Family{shared_options(*chain[0]), {}});
      for (const Job* job : chain)
        family.penalties.push_back(model_.options_at(job->candidate.values).c);
    }
    double worker_bytes = 1;
    for (const Family& family : families) worker_bytes = std::max(worker_bytes, bytes_for(family));
    const auto [workers, spare_bytes] = plan_workers(worker_bytes, model_.memory_megabytes, run);
    // Each worker may also hold a fold that has been dropped or is being built.
    const double room = spare_bytes / static_cast<double>(4 * workers);
    shared_.set_budget(0.75 * spare_bytes);
    multipliers_.resize(workers);
    run_chains(chains, batch, workers, run, [&](const FoldTask& task) {
      const Family& family = families[task.chain];
      return score(family, chains[task.chain][0]->candidate, batch.fold_order[task.position], task,
                   bytes_for(family) * pair_count() <= room, run);
    });
  }

 private:
  /// Where C1 and C2 are the only continuous axes, folds come up again, so each is made to serve
  /// the largest penalty of the search.
  void survey_axes() {
    shared_c_ = std::ranges::max(model_.base.c);
    for (std::size_t a = 0; a < std::min(model_.axes.size(), options_.coordinates.size()); ++a) {
      const auto& [parameter, choices] = model_.axes[a];
      const Coordinate& range = options_.coordinates[a];
      for (const TwinOptions& choice : choices)
        shared_c_ = std::max({shared_c_, choice.c[0], choice.c[1]});
      if (!choices.empty()) continue;
      if (parameter == TwinParameter::c1 || parameter == TwinParameter::c2) {
        shared_c_ =
            std::max(shared_c_, range.quantiles.empty() ? range.high : range.quantiles.back());
      } else if (!range.is_integer) {
        folds_recur_ = false;
      }
    }
  }

  [[nodiscard]] double pair_count() const {
    return static_cast<double>(classes_) * static_cast<double>(classes_ - 1) / 2;
  }

  [[nodiscard]] double bytes_for(const Family& family) const {
    const DataView shape = data_.x.is_sparse() ? data_.x : MatrixView{nullptr, 0, widest_};
    const double pair = twin::pair_bytes(shape, family.options, largest_pair_);
    const auto tests = static_cast<double>(test_rows_);
    const double values = 2 * std::sqrt(static_cast<double>(family.penalties.size()));
    return pair * (1 + tests / static_cast<double>(largest_pair_)) +
           sizeof(double) *
               (2 * static_cast<double>(data_.x.rows() * values_per_row(data_.x, widest_)) +
                pair_count() * values * tests);
  }

  /// Without its penalties, unless they are to be refused.
  [[nodiscard]] TwinOptions shared_options(const Job& job) const {
    TwinOptions options = model_.options_at(job.candidate.values);
    if (std::ranges::min(options.c) > 0 && std::isfinite(options.c[0] + options.c[1]))
      options.c = {1, 1};
    return options;
  }

  /// In a grid, the values of C start from each other. In a swarm, a score would then depend on the
  /// other candidates, so each runs alone, and they share only their factorisations.
  [[nodiscard]] std::vector<Chain> form_chains(const Batch& batch) const override {
    if (!batch.is_exhaustive) return Evaluator::form_chains(batch);
    std::vector<Chain> chains;
    std::vector<TwinOptions> shared;
    for (Job& job : batch.jobs) {
      const TwinOptions options = shared_options(job);
      std::size_t chain = 0;
      while (chain < chains.size() &&
             (shared[chain] != options || chains[chain][0]->candidate.masks != job.candidate.masks))
        ++chain;
      if (chain == chains.size()) {
        chains.emplace_back();
        shared.push_back(options);
      }
      chains[chain].push_back(&job);
    }
    return chains;
  }

  [[nodiscard]] double largest_c(const Family& family) const {
    double largest = folds_recur_ ? shared_c_ : 0;
    for (const auto& c : family.penalties) largest = std::max({largest, c[0], c[1]});
    return largest;
  }

  FoldOutcome score(const Family& family, const Candidate& candidate, Index fold,
                    const FoldTask& task, bool may_keep, Run& run) {
    const Stopwatch stopwatch;
    FoldOutcome outcome{fold, std::vector<FoldScore>(family.penalties.size())};
    try {
      twin::check_options(family.options, classes_);
      const auto make = [&](bool keeps_pairs) {
        const auto groups = group_folds(columns_, {&fold, 1}, candidate, family.options.kernel);
        return std::make_shared<const TwinFold>(data_, fold, groups[0], family.options, classes_,
                                                largest_c(family), keeps_pairs, run);
      };
      const auto prepared =
          may_keep && folds_recur_
              ? shared_.get({fold, family.options, candidate.mask_of(fold)},
                            family.penalties.size() == 1 && options_.selection == Selection::none,
                            make)
              : make(false);
      outcome.scores = prepared->score(family.penalties, model_, multipliers_[task.worker], run);
      const double seconds = stopwatch.seconds() / static_cast<double>(outcome.scores.size());
      for (FoldScore& score : outcome.scores) {
        score.fit_seconds = seconds;
        score.score_seconds = 0;
      }
    } catch (const std::invalid_argument& error) {
      std::ranges::fill(outcome.scores, FoldScore{.error = error.what()});
    }
    return outcome;
  }

  const SearchData& data_;
  const TwinSearch& model_;
  const SearchOptions& options_;
  bool folds_recur_ = true;
  double shared_c_ = 0;
  std::size_t classes_ = 0;
  FoldColumns columns_;
  std::size_t largest_pair_ = 0;
  std::size_t widest_ = 0;
  std::size_t test_rows_ = 0;
  SharedWork<FoldKey, TwinFold> shared_;
  std::vector<twin::Multipliers> multipliers_;  ///< By worker.
};

}  // namespace

TwinOptions TwinSearch::options_at(std::span<const double> values) const {
  return apply_axes(*this, values, with_number, copy_parameter);
}

std::unique_ptr<Evaluator> make_evaluator(const SearchData& data, const TwinSearch& model,
                                          const SearchOptions& options) {
  return std::make_unique<TwinEvaluator>(data, model, options);
}

}  // namespace swarmsvm

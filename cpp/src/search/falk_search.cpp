// search_falk: a fold's index serves every candidate, and its cover those of one size.
#include <algorithm>
#include <deque>
#include <utility>

#include "data/metrics.hpp"
#include "data/row_lists.hpp"
#include "models/falk/local_answers.hpp"
#include "models/falk/local_fit.hpp"
#include "runtime/machine.hpp"
#include "runtime/stopwatch.hpp"
#include "search/axes.hpp"
#include "search/fold_table.hpp"
#include "search/scheduler.hpp"
#include "search/scoring.hpp"
#include "search/shared_work.hpp"

namespace swarmsvm {
namespace {

FalkOptions with_number(FalkParameter parameter, double value) {
  using enum FalkParameter;
  require(parameter != kernel && parameter != route && parameter != all, kNotNumeric);
  FalkOptions options;
  options.svm.nu = options.svm.c = options.gamma_quantile = options.balance = value;
  options.svm.kernel = kernel_with_number(value);
  options.has_local_gamma = false;
  options.neighbors = static_cast<std::size_t>(std::clamp(value, 0.0, 1e15));
  return options;
}

void copy_parameter(FalkParameter parameter, const FalkOptions& from, FalkOptions& to) {
  copy_kernel_parameter(parameter, from.svm.kernel, to.svm.kernel);
  switch (parameter) {
    using enum FalkParameter;
    case c: to.svm.c = from.svm.c; break;
    case nu: to.svm.nu = from.svm.nu; break;
    case gamma: to.has_local_gamma = from.has_local_gamma; break;
    case gamma_quantile: to.gamma_quantile = from.gamma_quantile; break;
    case balance: to.balance = from.balance; break;
    case neighbors: to.neighbors = from.neighbors; break;
    case route: to.route = from.route; break;
    case all: to = from; break;
    default: break;
  }
}

double fold_bytes(std::size_t rows, std::size_t features) {
  return static_cast<double>(rows) * (32 * static_cast<double>(features) + 150);
}

/// A fold's points and their index.
struct IndexedFold {
  struct Key {
    std::size_t fold;
    Mask mask;
    /// Kernels with the same distance have the same one here.
    Kernel metric;
    std::vector<double> class_weights;
    bool balances;

    bool operator==(const Key&) const = default;
  };

  IndexedFold(const SearchData& data, const FoldGroup& group, const Key& key, std::size_t count,
              Run& run)
      : table(data, data.folds[key.fold], group.columns),
        classes(
            gather_classes(table.labels, count, table.weights, {key.class_weights, key.balances})),
        sites(table.train(), classes, run),
        index(Neighbors::make(sites.view(), key.metric, run)),
        nearest(index->find(table.test(), all_indices(table.test().rows()), 1, run)) {}

  [[nodiscard]] double bytes() const {
    return fold_bytes(table.all().rows(), values_per_row(table.all(), table.width));
  }

  FoldTable table;
  Classes classes;
  falk::Sites sites;
  std::unique_ptr<Neighbors> index;
  std::vector<Index> nearest;  ///< By test row.
};

/// Its neighbourhoods of one size, and the test rows that each one answers.
struct CoveredFold {
  struct Key {
    IndexedFold::Key fold;
    std::size_t neighbors;
    FalkRoute route;

    bool operator==(const Key&) const = default;
  };

  CoveredFold(const IndexedFold& fold, const Key& key, Run& run)
      : cover(fold.sites, fold.index.get(), key.neighbors, run), errands(route(fold, key, run)) {}

  [[nodiscard]] std::vector<Index> route(const IndexedFold& fold, const Key& key, Run& run) const {
    std::vector<Index> models = fold.nearest;
    for (Index& point : models) point = cover.home_of_point[point];
    if (key.route == FalkRoute::neighbor) return models;
    StoredRows centers;
    centers.assign(fold.sites.view(), cover.centers());
    return Neighbors::make(centers.view(fold.table.width), key.fold.metric, run)
        ->find(fold.table.test(), all_indices(models.size()), 1, run);
  }

  [[nodiscard]] double bytes() const { return cover.bytes(); }

  falk::Cover cover;
  falk::Errands errands;
};

class FalkEvaluator final : public Evaluator {
 public:
  FalkEvaluator(const SearchData& data, const FalkSearch& model, bool selects)
      : data_(data), model_(model), selects_(selects) {}

  [[nodiscard]] double ceiling() const override { return best_score(model_.metric); }

  void prepare(Run& run) override {
    classes_ = count_classes(data_, model_.metric, model_.positive_class);
    columns_ = fit_fold_columns(data_, run);
    widest_ = values_per_row(data_.x, widest_fold(columns_));
  }

  void score_batch(const Batch& batch, Run& run) override {
    const std::vector<Chain> chains = form_chains(batch);
    std::size_t neighbors = 0;
    for (const Job& job : batch.jobs) {
      neighbors = std::max(neighbors, model_.options_at(job.candidate.values).neighbors);
    }
    const auto [workers, spare_bytes] =
        plan_workers(fold_bytes(data_.x.rows(), widest_) +
                         solver_bytes(std::min(neighbors, data_.x.rows()), widest_),
                     model_.memory_megabytes, run);
    indexed_.set_budget(0.6 * spare_bytes);
    covered_.set_budget(0.2 * spare_bytes);
    cache_megabytes_ = std::max(1.0, 0.2 * spare_bytes / kMegabyte / static_cast<double>(workers));
    while (workspaces_.size() < workers) workspaces_.emplace_back();
    run_chains(chains, batch, workers, run, [&](const FoldTask& task) {
      const Index fold = batch.fold_order[task.position];
      try {
        return FoldOutcome{fold, {score(chains[task.chain][0]->candidate, fold, task, run)}};
      } catch (const std::invalid_argument& error) {
        return FoldOutcome{fold, {{.error = error.what()}}};
      }
    });
  }

 private:
  struct Workspace {
    falk::LocalFitter fitter;
    falk::LocalAnswers answers;
  };

  FoldScore score(const Candidate& candidate, Index fold, const FoldTask& task, Run& run) {
    const Stopwatch stopwatch;
    FalkOptions options = model_.options_at(candidate.values);
    falk::check_options(options, classes_);
    SvmOptions& svm = options.svm;
    const FoldGroup group = group_folds(columns_, {&fold, 1}, candidate, svm.kernel)[0];
    svm.kernel = group.kernel;
    svm.cache_megabytes = cache_megabytes_;
    options.has_local_gamma = options.has_local_gamma && svm.kernel.type == KernelType::rbf;
    const CoveredFold::Key key{
        {fold, candidate.mask_of(fold), is_euclidean(svm.kernel) ? Kernel{} : svm.kernel,
         svm.class_weights, svm.balance_classes},
        options.neighbors,
        options.route};
    const auto indexed = indexed_.get(key.fold, !selects_, [&](bool /*is_kept*/) {
      return std::make_shared<const IndexedFold>(data_, group, key.fold, classes_, run);
    });
    const auto covered = covered_.get(key, !selects_, [&](bool /*is_kept*/) {
      return std::make_shared<const CoveredFold>(*indexed, key, run);
    });

    auto& [fitter, answers] = workspaces_[task.worker];
    bool converged = true;
    std::vector<ScoredRow> scored(data_.folds[fold].test.size());
    std::optional<Index> fitted;
    falk::LocalFit fit;
    for (const auto& [model, rows] : covered->errands.list()) {
      if (task.is_needless) return {};
      if (std::exchange(fitted, model) != model) {
        fit = fitter.fit(indexed->sites, covered->cover.neighborhoods[model], options, run);
        converged = converged && fit.outcome.termination == Termination::converged;
      }
      answers.ask(fit.model, svm.kernel.type, indexed->index->space(), indexed->table.test(), rows,
                  run);
      for (std::size_t q = 0; q < rows.size(); ++q) {
        const Index row = data_.folds[fold].test[rows[q]];
        scored[rows[q]] = {data_.labels[row], indexed->classes.labels[answers.winner(q)],
                           answers.decision_value(q), 0, weight_of(data_.score_weights, row)};
      }
    }
    FoldScore result =
        Scoring{data_, model_.metric, model_.positive_class, classes_}.score(fold, scored);
    result.converged = converged;
    result.score_seconds = 0;
    result.fit_seconds = stopwatch.seconds();
    return result;
  }

  const SearchData& data_;
  const FalkSearch& model_;
  bool selects_;
  std::size_t classes_ = 0;
  FoldColumns columns_;
  std::size_t widest_ = 0;
  double cache_megabytes_ = 0;
  SharedWork<IndexedFold::Key, IndexedFold> indexed_;
  SharedWork<CoveredFold::Key, CoveredFold> covered_;
  std::deque<Workspace> workspaces_;
};

}  // namespace

FalkOptions FalkSearch::options_at(std::span<const double> values) const {
  FalkOptions options = apply_axes(*this, values, with_number, copy_parameter);
  require(!options.svm.probability, "A native search scores votes: switch probability off.");
  return options;
}

std::unique_ptr<Evaluator> make_evaluator(const SearchData& data, const FalkSearch& model,
                                          const SearchOptions& options) {
  return std::make_unique<FalkEvaluator>(data, model, options.selection != Selection::none);
}

}  // namespace swarmsvm

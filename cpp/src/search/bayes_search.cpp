// search_naive_bayes: each fold is counted once, and a mask only sets weights to zero.
#include <cmath>
#include <optional>

#include "data/metrics.hpp"
#include "data/row_lists.hpp"
#include "models/bayes/weights.hpp"
#include "runtime/checks.hpp"
#include "runtime/stopwatch.hpp"
#include "search/evaluator.hpp"
#include "search/scoring.hpp"

namespace swarmsvm {
namespace {

class BayesEvaluator final : public Evaluator {
 public:
  BayesEvaluator(const SearchData& data, const NaiveBayesSearch& model)
      : search_(data),
        model_(model),
        data_{data.x.dense(), data.labels, 0, data.fit_weights, model.options.categorical} {
    require(!data.x.is_sparse(), "Naive Bayes needs dense rows.");
  }

  [[nodiscard]] double ceiling() const override { return best_score(model_.metric); }

  void prepare(Run& run) override {
    data_.classes = count_classes(search_, model_.metric, model_.positive_class);
    check_data(data_);
    weighers_.clear();  // A cancelled call leaves those of some folds.
    models_.clear();
    for (const Fold& fold : search_.folds) {
      std::vector<Index> rows = weighted_rows(data_, fold.train);
      const Likelihoods& model =
          models_.emplace_back(count_rows(data_, rows, run), model_.options.smoothing);
      weighers_.emplace_back(data_, std::move(rows), model, model_.options, run);
    }
  }

  void score_batch(const Batch& batch, Run& run) override {
    run.parallel_for(batch.jobs.size(), [&](std::size_t j, std::size_t /*worker*/) {
      if (j > 0 && batch.is_out_of_time()) return;
      Job& job = batch.jobs[j];
      for (std::size_t fold = 0; !job.is_settled(); ++fold) {
        job.card.record(fold, score(job.candidate.mask_of(fold), fold, run));
      }
      batch.folds_done += models_.size();
    });
  }

 private:
  FoldScore score(const Mask& mask, std::size_t fold, Run& run) const {
    const Stopwatch stopwatch;
    std::vector<Index> columns = all_indices(mask.size());
    std::erase_if(columns, [&](Index f) { return mask[f] == 0; });
    const std::vector<double> weights = weighers_[fold].weights_for(columns, run);
    const double fit_seconds = stopwatch.seconds();
    const bool needs_values =
        model_.metric == Metric::roc_auc || search_.scorer || !search_.other_metrics.empty();
    std::vector<double> scores(data_.classes);
    std::vector<ScoredRow> rows;
    rows.reserve(search_.folds[fold].test.size());
    for (const Index row : search_.folds[fold].test) {
      if (rows.size() % 4096 == 0) run.poll();
      models_[fold].scores(data_.x.row(row), weights, scores);
      rows.push_back(
          {data_.labels[row], best_class(scores), 0, 0, weight_of(search_.score_weights, row)});
      if (!needs_values) continue;
      normalize_scores(scores);
      rows.back().value = std::exp(scores[1]);
    }
    FoldScore result;
    try {
      result =
          Scoring{search_, model_.metric, model_.positive_class, data_.classes}.score(fold, rows);
    } catch (const std::invalid_argument& error) {
      result.error = error.what();
    }
    result.fit_seconds = fit_seconds;
    result.score_seconds = stopwatch.seconds() - result.fit_seconds;
    return result;
  }

  const SearchData& search_;
  const NaiveBayesSearch& model_;
  BayesData data_;
  std::vector<Likelihoods> models_;  ///< By fold.
  std::vector<FeatureWeigher> weighers_;
};

}  // namespace

std::unique_ptr<Evaluator> make_evaluator(const SearchData& data, const NaiveBayesSearch& model,
                                          const SearchOptions& options) {
  require(options.coordinates.empty(),
          "Naive Bayes is searched by its features alone: give no coordinates.");
  return std::make_unique<BayesEvaluator>(data, model);
}

}  // namespace swarmsvm

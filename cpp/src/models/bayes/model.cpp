// NaiveBayesModel, and its fit.
#include <algorithm>

#include "data/row_lists.hpp"
#include "models/bayes/weights.hpp"
#include "runtime/checks.hpp"
#include "runtime/machine.hpp"

namespace swarmsvm {

struct NaiveBayesModel::State {
  NaiveBayesCounts counts;
  Smoothing smoothing;
  std::vector<double> weights;
  Likelihoods likelihoods;

  void check_width(MatrixView x) const {
    require(x.columns == counts.features, "X must have ", counts.features, " features; got ",
            x.columns, ".");
  }

  /// Calls use(row, its scores), from any thread.
  template <class Use>
  void for_scores(MatrixView x, const Execution& execution, Use use) const {
    check_width(x);
    const std::size_t batch = 100'000 / (counts.features * counts.classes()) + 1;
    Run(execution).parallel_for(
        (x.rows + batch - 1) / batch, [&](std::size_t item, std::size_t /*worker*/) {
          std::vector<double> scores(counts.classes());
          for (std::size_t i = item * batch; i < std::min((item + 1) * batch, x.rows); ++i) {
            likelihoods.scores(x.row(i), weights, scores);
            use(i, std::span(scores));
          }
        });
  }
};

NaiveBayesModel::NaiveBayesModel(NaiveBayesCounts counts, Smoothing smoothing,
                                 std::vector<double> weights) {
  check_counts(counts);
  check_feature_weights(weights, counts.features);
  Likelihoods likelihoods(counts, smoothing);
  state_ = std::make_shared<State>(
      State{std::move(counts), smoothing, std::move(weights), std::move(likelihoods)});
}

const NaiveBayesCounts& NaiveBayesModel::counts() const { return state_->counts; }
const Smoothing& NaiveBayesModel::smoothing() const { return state_->smoothing; }
const std::vector<double>& NaiveBayesModel::weights() const { return state_->weights; }

NaiveBayesModel NaiveBayesModel::updated(MatrixView x, std::span<const Index> labels,
                                         std::span<const double> sample_weights,
                                         const Execution& execution) const {
  state_->check_width(x);
  const BayesData data{x, labels, counts().classes(), sample_weights, counts().categorical};
  check_data(data);
  Run run(execution);
  return {merge(counts(), count_rows(data, weighted_rows(data, all_indices(x.rows)), run)),
          smoothing(), weights()};
}

std::vector<Index> NaiveBayesModel::predict(MatrixView x, const Execution& execution) const {
  std::vector<Index> labels(x.rows);
  state_->for_scores(x, execution, [&](std::size_t i, std::span<double> scores) {
    labels[i] = best_class(scores);
  });
  return labels;
}

std::vector<double> NaiveBayesModel::log_probabilities(MatrixView x,
                                                       const Execution& execution) const {
  const std::size_t classes = counts().classes();
  require_memory(8 * static_cast<double>(x.rows) * static_cast<double>(classes), "This prediction",
                 "Pass fewer rows at a time.");
  std::vector<double> out(x.rows * classes);
  state_->for_scores(x, execution, [&](std::size_t i, std::span<double> scores) {
    normalize_scores(scores);
    std::ranges::copy(scores, &out[i * classes]);
  });
  return out;
}

NaiveBayesModel fit_naive_bayes(MatrixView x, std::span<const Index> labels, std::size_t classes,
                                const NaiveBayesOptions& options,
                                std::span<const double> sample_weights,
                                const Execution& execution) {
  const BayesData data{x, labels, classes, sample_weights, options.categorical};
  check_data(data);
  Run run(execution);
  std::vector<Index> rows = weighted_rows(data, all_indices(x.rows));
  NaiveBayesCounts counts = count_rows(data, rows, run);
  const FeatureWeigher weigher(data, std::move(rows), Likelihoods(counts, options.smoothing),
                               options, run);
  return {std::move(counts), options.smoothing, weigher.weights_for(all_indices(x.columns), run)};
}

}  // namespace swarmsvm

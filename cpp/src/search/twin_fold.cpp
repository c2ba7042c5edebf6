#include "search/twin_fold.hpp"

#include <algorithm>
#include <numeric>

#include "data/eigen_views.hpp"
#include "data/row_lists.hpp"
#include "data/rows.hpp"
#include "linalg/products.hpp"
#include "models/linear_machines.hpp"
#include "search/evaluator.hpp"
#include "search/scoring.hpp"

namespace swarmsvm {

TwinFold::Factored::Factored(const TwinFold& fold, ClassPair classes, Run& run)
    : pair(fold.source_, fold.classes_.rows[classes.second], fold.classes_.rows[classes.first],
           fold.classes_.costs, fold.options_, fold.largest_c_, run) {
  if (fold.source_.is_linear()) return;
  std::vector<Index> rows(fold.table_.test().rows());
  std::iota(rows.begin(), rows.end(), static_cast<Index>(fold.table_.train().rows()));
  test_kernel = pair.rows().kernel_values(rows, run);
}

TwinFold::TwinFold(const SearchData& data, std::size_t fold, const FoldGroup& group,
                   TwinOptions options, std::size_t classes, double largest_c, bool keeps_pairs,
                   Run& run)
    : data_(data),
      fold_(fold),
      options_(std::move(options)),
      class_count_(classes),
      largest_c_(largest_c),
      table_(data, data.folds[fold], group.columns),
      classes_(gather_classes(table_.labels, classes, table_.weights,
                              {options_.class_weights, options_.balance_classes})),
      pairs_(class_pairs(classes_.labels.size())) {
  options_.kernel = group.kernel;
  source_.assign(table_.all(), options_, twin::largest_pair(classes_.rows));
  for (std::size_t p = 0; keeps_pairs && p < pairs_.size(); ++p) {
    factored_.push_back(std::make_unique<Factored>(*this, pairs_[p], run));
  }
}

double TwinFold::bytes() const {
  auto bytes = static_cast<double>(sizeof(double) * table_.all().rows() *
                                   (2 * values_per_row(table_.all(), table_.width) + 6));
  for (const auto& factored : factored_)
    bytes += factored->pair.bytes() + factored->test_kernel.bytes();
  return bytes;
}

TwinFold::Distances TwinFold::measure(const Factored& factored,
                                      const twin::HalfPlanes& half) const {
  Distances distances{{}, half.termination == Termination::converged};
  const DataView test = table_.test();
  std::vector<double> residuals(test.rows());
  for (std::size_t k = 0; k < half.planes.size(); ++k) {
    const auto& [weights, bias, length] = half.planes[k];
    if (source_.is_linear()) {
      std::vector<double> summed;
      if (!source_.weighs_features()) {
        const auto basis = factored.pair.rows().basis();
        summed = weight_vector(source_.data(), {{basis.begin(), basis.end()}, weights}, false);
      }
      for (std::size_t i = 0; i < test.rows(); ++i)
        residuals[i] = dot(test.row(i), summed.empty() ? weights : summed);
    } else {
      residuals = times(factored.test_kernel, weights);
    }
    as_array(residuals) += bias;
    twin::add_residuals(distances.values, residuals, half.scales[k]);
  }
  return distances;
}

void TwinFold::walk(const Factored& factored, std::size_t half, std::map<double, Distances>& path,
                    twin::Multipliers& multipliers, Run& run) const {
  multipliers.forget();
  const Distances* below = nullptr;
  for (auto& [c, distances] : path) {
    const bool is_same = below != nullptr && options_.directions == 1 && multipliers.is_saturated();
    distances =
        is_same ? *below : measure(factored, factored.pair.solve(half, c, multipliers, run));
    below = &distances;
    // An iteration limit counts from a cold start, as it does in the refit.
    if (options_.max_iterations >= 0) multipliers.forget();
  }
}

std::vector<FoldScore> TwinFold::score(std::span<const std::array<double, 2>> penalties,
                                       const TwinSearch& model, twin::Multipliers& multipliers,
                                       Run& run) const {
  std::vector<std::array<std::map<double, Distances>, 2>> by_pair(pairs_.size());
  for (std::size_t p = 0; p < pairs_.size(); ++p) {
    const auto own =
        factored_.empty() ? std::make_unique<Factored>(*this, pairs_[p], run) : nullptr;
    const Factored& factored = own ? *own : *factored_[p];
    for (std::size_t half = 0; half < 2; ++half) {
      for (const auto& c : penalties) by_pair[p][half].try_emplace(c[half]);
      walk(factored, half, by_pair[p][half], multipliers, run);
    }
  }

  std::vector<FoldScore> scores(penalties.size());
  Ballot ballot;
  std::vector<ScoredRow> scored(data_.folds[fold_].test.size());
  for (std::size_t j = 0; j < penalties.size(); ++j) {
    run.poll();
    bool converged = true;
    ballot.reset(scored.size(), classes_.labels.size());
    for (std::size_t p = 0; p < pairs_.size(); ++p) {
      const Distances& positive = by_pair[p][0][penalties[j][0]];
      const Distances& negative = by_pair[p][1][penalties[j][1]];
      twin::cast_votes(ballot, pairs_[p], positive.values, negative.values);
      converged = converged && positive.converged && negative.converged;
    }
    for (std::size_t i = 0; i < scored.size(); ++i) {
      const Index row = data_.folds[fold_].test[i];
      scored[i] = {data_.labels[row], classes_.labels[ballot.winner(i, true)],
                   ballot.confidence(i, 1), 0, weight_of(data_.score_weights, row)};
    }
    scores[j] =
        Scoring{data_, model.metric, model.positive_class, class_count_}.score(fold_, scored);
    scores[j].converged = converged;
  }
  return scores;
}

}  // namespace swarmsvm

#include "data/metrics.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "runtime/checks.hpp"

namespace swarmsvm {
namespace {

/// The weighted share of (positive, negative) pairs in the right order, with ties counting half.
double roc_auc(std::span<ScoredRow> rows) {
  std::ranges::sort(rows, {}, &ScoredRow::value);
  double positives = 0;
  double negatives = 0;
  double ordered = 0;
  for (std::size_t i = 0; i < rows.size();) {
    double tied[2] = {0, 0};
    const double value = rows[i].value;
    do {
      tied[rows[i].label == 1 ? 1 : 0] += rows[i].weight;
      ++i;
    } while (i < rows.size() && rows[i].value == value);
    ordered += tied[1] * (negatives + tied[0] / 2);
    negatives += tied[0];
    positives += tied[1];
  }
  require(
      positives > 0 && negatives > 0,
      "ROC AUC is undefined on a test fold with only one class. Use stratified or fewer folds.");
  return ordered / (positives * negatives);
}

double score_regression(Metric metric, std::span<const ScoredRow> rows) {
  const auto sum = [&](auto term) {
    double total = 0;
    for (const ScoredRow& row : rows) total += row.weight * term(row);
    return total;
  };
  const double weight = sum([](const ScoredRow&) { return 1.0; });
  require(weight > 0, "A test fold has no rows of any weight.");
  if (metric == Metric::negative_absolute_error) {
    return -sum([](const ScoredRow& row) { return std::abs(row.value - row.target); }) / weight;
  }
  const double error =
      sum([](const ScoredRow& row) { return std::pow(row.value - row.target, 2); });
  if (metric == Metric::negative_squared_error) return -error / weight;
  require(rows.size() >= 2,
          "R2 is undefined on a test fold of one row. Use fewer folds, or an error as the score.");
  const double mean = sum([](const ScoredRow& row) { return row.target; }) / weight;
  const double spread = sum([=](const ScoredRow& row) { return std::pow(row.target - mean, 2); });
  return spread > 0 ? 1 - error / spread : static_cast<double>(error == 0);
}

}  // namespace

void check_class_metric(Metric metric, std::size_t classes, Index positive_class) {
  require(!is_for_regression(metric), "A classifier needs a classification metric.");
  require(classes == 2 || (metric != Metric::roc_auc && metric != Metric::f1),
          "The scores 'roc_auc' and 'f1' need 2 classes; got ", classes, ". Try 'f1_macro'.");
  require(positive_class < classes, "The positive class must be below ", classes, ".");
}

double score_rows(Metric metric, std::span<ScoredRow> rows, std::size_t classes,
                  Index positive_class) {
  if (is_for_regression(metric)) return score_regression(metric, rows);
  if (metric == Metric::roc_auc) return roc_auc(rows);
  Eigen::ArrayXXd sums = Eigen::ArrayXXd::Zero(static_cast<Eigen::Index>(classes), 4);
  auto actual = sums.col(0);
  auto predicted = sums.col(1);
  auto correct = sums.col(2);
  auto is_seen = sums.col(3);
  for (const ScoredRow& row : rows) {
    actual[row.label] += row.weight;
    predicted[row.predicted] += row.weight;
    correct[row.label] += row.weight * static_cast<double>(row.label == row.predicted);
    is_seen[row.label] = is_seen[row.predicted] = 1;
  }
  const double total = actual.sum();
  require(total > 0, "A test fold has no rows of any weight.");
  const auto f1 = 2 * correct / (actual + predicted).max(1e-300);
  switch (metric) {
    case Metric::balanced_accuracy:
      return (actual > 0).select(correct / actual, 0).sum() /
             static_cast<double>((actual > 0).count());
    case Metric::f1: return f1(positive_class);
    case Metric::f1_macro: return f1.sum() / is_seen.sum();
    case Metric::f1_weighted: return (f1 * actual).sum() / total;
    case Metric::mcc: {
      const auto covariance = [](const auto& a, const auto& b) {
        return a.sum() * b.sum() - (a * b).sum();
      };
      const double spread = covariance(actual, actual) * covariance(predicted, predicted);
      return spread > 0 ? (correct.sum() * total - (actual * predicted).sum()) / std::sqrt(spread)
                        : 0;
    }
    default: return correct.sum() / total;
  }
}

}  // namespace swarmsvm

// Scores of predictions, as scikit-learn defines them.
#pragma once

#include <cstddef>
#include <span>

#include "swarmsvm/matrix.hpp"
#include "swarmsvm/metric.hpp"

namespace swarmsvm {

struct ScoredRow {
  Index label;
  Index predicted;
  /// For ROC AUC, larger for class 1 than for class 0. In regression, the prediction.
  double value;
  double target;
  double weight;
};

/// Throws std::invalid_argument unless the metric suits a classifier of this many classes.
void check_class_metric(Metric metric, std::size_t classes, Index positive_class);

/// Throws std::invalid_argument where the metric is undefined. May reorder the rows.
[[nodiscard]] double score_rows(Metric metric, std::span<ScoredRow> rows, std::size_t classes,
                                Index positive_class);

}  // namespace swarmsvm

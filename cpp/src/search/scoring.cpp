#include "search/scoring.hpp"

#include <algorithm>

#include "data/validation.hpp"
#include "models/classes.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {

std::size_t count_classes(const SearchData& data, Metric metric, Index positive_class) {
  require(data.targets.empty(), "A classification metric needs labels and no targets.");
  const std::size_t classes = check_labels(data.labels, data.x.rows());
  check_class_count(classes);
  check_class_metric(metric, classes, positive_class);
  for (const auto& [name, other] : data.other_metrics)
    check_class_metric(other, classes, positive_class);
  return classes;
}

FoldScore Scoring::score(std::size_t fold, std::span<ScoredRow> rows) const {
  if (data.scorer) {
    std::vector<Index> labels(rows.size());
    std::vector<double> values(rows.size());
    std::ranges::transform(rows, labels.begin(), &ScoredRow::predicted);
    std::ranges::transform(rows, values.begin(), &ScoredRow::value);
    return data.scorer(fold, labels, values);
  }
  FoldScore result{.score = score_rows(metric, rows, classes, positive_class)};
  for (const auto& [name, other] : data.other_metrics) {
    result.other_scores[name] =
        other == metric ? result.score : score_rows(other, rows, classes, positive_class);
  }
  return result;
}

}  // namespace swarmsvm

// From the predictions for a fold to its score.
#pragma once

#include <cstddef>
#include <span>

#include "data/metrics.hpp"
#include "swarmsvm/search.hpp"

namespace swarmsvm {

/// How the predictions for a fold are scored.
struct Scoring {
  const SearchData& data;
  Metric metric;
  Index positive_class;
  std::size_t classes;

  /// The rows are the fold's test rows, in order, which it may change. Throws std::invalid_argument
  /// where a metric is undefined.
  [[nodiscard]] FoldScore score(std::size_t fold, std::span<ScoredRow> rows) const;
};

/// Checks the labels, and that the metrics suit them.
[[nodiscard]] std::size_t count_classes(const SearchData& data, Metric metric,
                                        Index positive_class);

}  // namespace swarmsvm

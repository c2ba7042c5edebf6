// The part of a search space that selects features.
#pragma once

#include <vector>

#include "search/ranking.hpp"
#include "swarmsvm/search.hpp"

namespace swarmsvm {

class FeatureSelector {
 public:
  /// For ranked selection, ranks the features on every fold and on all rows.
  FeatureSelector(const SearchData& data, const SearchOptions& options, Run& run);

  /// The options' coordinates, followed by what the selection adds.
  [[nodiscard]] SearchSpace space() const;

  /// The features of a point when it is fitted on all rows.
  [[nodiscard]] Mask support(const Point& point) const;

  /// The parameter values of a point that uses this share of the features.
  [[nodiscard]] std::vector<double> values(const Point& point, double share_in_use) const;

  [[nodiscard]] std::vector<Mask> fold_masks(const Point& point) const;

 private:
  [[nodiscard]] Mask prefix(const Rankings& rankings, const Point& point) const;

  const SearchOptions* options_;
  std::size_t columns_;
  std::vector<Rankings> rankings_;  ///< By fold, and last on all rows.
};

}  // namespace swarmsvm

// Equal rows of a training set are solved as one, with their summed cost.
#pragma once

#include <vector>

#include "models/machine_fit.hpp"

namespace swarmsvm {

class MergedRows {
 public:
  /// Keeps a reference to `given`.
  MergedRows(const DataView& x, const TrainingSet& given);

  /// Lists only the first of each group of equal rows.
  [[nodiscard]] const TrainingSet& set() const { return merged_; }

  /// Shares each weight among the rows that it stands for, filling one after another to its bound.
  void spread(MachineFit& fit) const;

 private:
  const TrainingSet* given_;
  TrainingSet merged_;
  /// By row: the next equal one, or 0 for none.
  std::vector<Index> next_;
};

}  // namespace swarmsvm

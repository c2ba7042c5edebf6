// One fold of a classification, preprocessed, for the models that fit it as a data set of its own.
#pragma once

#include <span>
#include <vector>

#include "search/fold_plan.hpp"

namespace swarmsvm {

class FoldTable {
 public:
  /// Throws std::invalid_argument if no column is left, or a value is not finite.
  FoldTable(const SearchData& data, const Fold& fold, std::span<const OutputColumn> columns);

  /// The training rows and then the test rows.
  [[nodiscard]] DataView all() const { return rows_.view(width); }
  [[nodiscard]] DataView train() const;
  [[nodiscard]] DataView test() const;

  std::size_t width;
  /// Of the training rows.
  std::vector<Index> labels;
  std::vector<double> weights;

 private:
  StoredRows rows_;
  /// Of sparse test rows, counted from the first.
  std::vector<std::int64_t> test_starts_;
};

}  // namespace swarmsvm

// One fold of a classification, preprocessed, for the models that fit it as a data set of its own.
#pragma once

#include <span>
#include <vector>

#include "search/fold_plan.hpp"

namespace swarmsvm {

struct FoldTable {
  /// Throws std::invalid_argument if no column is left, or a value is not finite.
  FoldTable(const SearchData& data, const Fold& fold, std::span<const OutputColumn> columns);

  /// The training rows and then the test rows.
  [[nodiscard]] MatrixView all() const { return {values.data(), values.size() / width, width}; }
  [[nodiscard]] MatrixView train() const { return {values.data(), labels.size(), width}; }
  [[nodiscard]] MatrixView test() const {
    return {values.data() + labels.size() * width, all().rows - labels.size(), width};
  }

  std::size_t width;
  std::vector<double> values;
  /// Of the training rows.
  std::vector<Index> labels;
  std::vector<double> weights;
};

}  // namespace swarmsvm

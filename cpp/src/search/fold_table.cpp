#include "search/fold_table.hpp"

#include "data/validation.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {

FoldTable::FoldTable(const SearchData& data, const Fold& fold,
                     std::span<const OutputColumn> columns)
    : width(columns.size()), values((fold.train.size() + fold.test.size()) * width) {
  require(width > 0, "The selected features have no values in a fold's training rows.");
  transform_rows(data.x, fold.train, columns, values.data());
  transform_rows(data.x, fold.test, columns, values.data() + fold.train.size() * width);
  for (const Index row : fold.train) {
    labels.push_back(data.labels[row]);
    weights.push_back(weight_of(data.fit_weights, row));
  }
  check_values(all());
}

}  // namespace swarmsvm

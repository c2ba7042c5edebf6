#include "search/fold_table.hpp"

#include "data/row_lists.hpp"
#include "data/validation.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {

FoldTable::FoldTable(const SearchData& data, const Fold& fold,
                     std::span<const OutputColumn> columns)
    : width(columns.size()) {
  require(width > 0, "The selected features have no values in a fold's training rows.");
  std::vector<Index> order = fold.train;
  order.insert(order.end(), fold.test.begin(), fold.test.end());
  transform_rows(data.x, order, columns, rows_);
  for (std::size_t i = fold.train.size(); i < rows_.row_starts.size(); ++i)
    test_starts_.push_back(rows_.row_starts[i] - rows_.row_starts[fold.train.size()]);
  for (const Index row : fold.train) {
    labels.push_back(data.labels[row]);
    weights.push_back(weight_of(data.fit_weights, row));
  }
  check_values(all());
}

DataView FoldTable::train() const {
  if (test_starts_.empty()) return MatrixView{rows_.values.data(), labels.size(), width};
  const auto size = static_cast<std::size_t>(rows_.row_starts[labels.size()]);
  return SparseView{std::span(rows_.row_starts).first(labels.size() + 1),
                    std::span(rows_.indices).first(size), std::span(rows_.values).first(size),
                    width};
}

DataView FoldTable::test() const {
  const std::size_t skipped = train().values().size();
  const auto values = std::span(rows_.values).subspan(skipped);
  if (test_starts_.empty()) return MatrixView{values.data(), values.size() / width, width};
  return SparseView{test_starts_, std::span(rows_.indices).subspan(skipped), values, width};
}

}  // namespace swarmsvm

#include <algorithm>

#include "data/columns.hpp"
#include "data/row_lists.hpp"
#include "data/rows.hpp"
#include "data/validation.hpp"
#include "runtime/buffer.hpp"
#include "runtime/checks.hpp"
#include "runtime/machine.hpp"
#include "swarmsvm/preprocess.hpp"

namespace swarmsvm {

Preprocessor::Preprocessor(std::size_t inputs, std::vector<OutputColumn> outputs)
    : inputs_(inputs), outputs_(std::move(outputs)) {
  for (const OutputColumn& output : outputs_) {
    require(output.source < inputs, "A source column must be below ", inputs, "; got ",
            output.source, ".");
  }
  require(inputs <= kMaxSide, "There may be up to ", kMaxSide, " columns; got ", inputs, ".");
  require(std::ranges::is_sorted(outputs_, {}, &OutputColumn::source),
          "The outputs must be in the order of their source columns.");
}

Preprocessor Preprocessor::identity(std::size_t inputs) {
  std::vector<OutputColumn> outputs(inputs);
  for (Index source = 0; OutputColumn& output : outputs) output.source = source++;
  return {inputs, std::move(outputs)};
}

Preprocessor Preprocessor::keeping(std::span<const std::uint8_t> mask) const {
  require(mask.size() == inputs_, "The mask must have ", inputs_, " values; got ", mask.size(),
          ".");
  std::vector<OutputColumn> outputs = outputs_;
  std::erase_if(outputs, [&](const OutputColumn& output) { return mask[output.source] == 0; });
  return {inputs_, std::move(outputs)};
}

Preprocessor Preprocessor::fit(const DataView& x, const Preprocessing& plan,
                               std::span<const double> weights, const Execution& execution) {
  check_shape(x);
  check_weights(weights, x.rows());
  if (x.is_sparse()) check_values(x);
  Run run(execution);
  std::vector<OutputColumn> outputs;
  for (const FittedColumn& column : fit_columns(x, plan, all_indices(x.rows()), weights, run)) {
    outputs.push_back(column.output);
  }
  return {x.columns(), std::move(outputs)};
}

std::vector<double> Preprocessor::transform(MatrixView x, const Execution& execution) const {
  require(x.columns == inputs_, "X must have ", inputs_, " columns; got ", x.columns, ".");
  const std::size_t width = outputs_.size();
  require_memory(static_cast<double>(x.rows) * static_cast<double>(width * sizeof(double)),
                 "The encoded table", "Lower max_categories, or pass fewer rows at a time.");
  std::vector<double> out;
  reserve_huge(out, x.rows * width);
  out.resize(x.rows * width);
  const std::vector<Index> rows = all_indices(x.rows);
  const std::size_t batch = 100'000 / (width + 1) + 1;
  Run(execution).parallel_for((x.rows + batch - 1) / batch, [&](std::size_t item, std::size_t) {
    const std::size_t first = item * batch;
    swarmsvm::transform_rows(x, std::span(rows).subspan(first, std::min(batch, x.rows - first)),
                             outputs_, out.data() + first * width);
  });
  return out;
}

StoredRows Preprocessor::transform_rows(const DataView& x, const Execution& execution) const {
  require(x.columns() == inputs_, "X must have ", inputs_, " columns; got ", x.columns(), ".");
  StoredRows out;
  if (x.is_sparse()) check_structure(x.sparse());
  if (!x.is_sparse() || std::ranges::any_of(outputs_, [](const auto& o) { return o(0) != 0; })) {
    std::vector<double> copy;
    out.values = transform(dense_view(x, copy), execution);
    return out;
  }
  swarmsvm::transform_rows(x, all_indices(x.rows()), outputs_, out);
  return out;
}

}  // namespace swarmsvm

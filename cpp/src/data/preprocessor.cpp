
#include "data/columns.hpp"
#include "data/validation.hpp"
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
}

Preprocessor Preprocessor::fit(MatrixView x, const Preprocessing& plan,
                               std::span<const double> weights, const Execution& execution) {
  check_shape(x);
  check_weights(weights, x.rows);
  Run run(execution);
  std::vector<OutputColumn> outputs;
  for (const FittedColumn& column : fit_columns(x, plan, all_indices(x.rows), weights, run)) {
    outputs.push_back(column.output);
  }
  return {x.columns, std::move(outputs)};
}

std::vector<double> Preprocessor::transform(MatrixView x, const Execution& execution) const {
  require(x.columns == inputs_, "X must have ", inputs_, " columns; got ", x.columns, ".");
  const std::size_t width = outputs_.size();
  require_memory(static_cast<double>(x.rows) * static_cast<double>(width * sizeof(double)),
                 "The encoded table", "Lower max_categories, or pass fewer rows at a time.");
  std::vector<double> out(x.rows * width);
  const std::vector<Index> rows = all_indices(x.rows);
  const std::size_t batch = 100'000 / (width + 1) + 1;
  Run(execution).parallel_for((x.rows + batch - 1) / batch, [&](std::size_t item, std::size_t) {
    const std::size_t first = item * batch;
    transform_rows(x, std::span(rows).subspan(first, std::min(batch, x.rows - first)), outputs_,
                   out.data() + first * width);
  });
  return out;
}

}  // namespace swarmsvm

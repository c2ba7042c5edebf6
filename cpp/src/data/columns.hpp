// Fitting and applying the steps of a Preprocessing.
#pragma once

#include <span>
#include <vector>

#include "runtime/run.hpp"
#include "swarmsvm/preprocess.hpp"

namespace swarmsvm {

/// An output column, with the moments of its values on the rows that it was fitted on.
struct FittedColumn {
  OutputColumn output;
  double mean = 0;
  double variance = 0;
};

[[nodiscard]] std::vector<FittedColumn> fit_columns(MatrixView x, const Preprocessing& plan,
                                                    std::span<const Index> rows,
                                                    std::span<const double> weights, Run& run);

/// Writes the chosen rows of x through the columns, row-major.
void transform_rows(MatrixView x, std::span<const Index> rows,
                    std::span<const OutputColumn> columns, double* out);

}  // namespace swarmsvm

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

[[nodiscard]] std::vector<FittedColumn> fit_columns(const DataView& x, const Preprocessing& plan,
                                                    std::span<const Index> rows,
                                                    std::span<const double> weights, Run& run);

/// Writes the chosen rows of x through the columns, row-major.
void transform_rows(MatrixView x, std::span<const Index> rows,
                    std::span<const OutputColumn> columns, double* out);

/// The same for either kind of matrix. For a sparse one, the columns must map zero to zero.
void transform_rows(const DataView& x, std::span<const Index> rows,
                    std::span<const OutputColumn> columns, StoredRows& out);

/// The memory of a row that has been transformed to this width, in values.
[[nodiscard]] inline std::size_t values_per_row(const DataView& x, std::size_t width) {
  return x.is_sparse() ? 2 * x.values().size() / x.rows() + 1 : width;
}

}  // namespace swarmsvm

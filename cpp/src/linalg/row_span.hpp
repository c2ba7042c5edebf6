// The few directions that hold nearly all of a matrix's rows, if there are such.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "linalg/matrix.hpp"
#include "runtime/run.hpp"

namespace swarmsvm::linalg {

/// A Cholesky factorisation of AA' that picks its pivots in blocks, in proportion to what each row
/// has left, and computes only their columns. It is Gram-Schmidt on those rows of A.
class RowSpan {
 public:
  /// Finds an orthonormal basis from which no row has a larger squared distance than `residual`.
  /// Returns false as soon as it looks likely to need more than `most` directions.
  [[nodiscard]] bool assign(const Block& a, double residual, std::size_t most, Run& run);

  /// Each row in that basis.
  [[nodiscard]] Block coordinates() const {
    return coordinates_.part(0, 0, coordinates_.rows, pivots_.size());
  }

  /// The weights on the rows of A whose sum has these coordinates.
  [[nodiscard]] std::vector<double> row_weights(std::span<const double> coordinates) const;

 private:
  void extend(const Block& a, std::span<const std::size_t> candidates, double least, Run& run);

  Matrix coordinates_;
  std::vector<std::size_t> pivots_;
  std::vector<double> residuals_;
};

}  // namespace swarmsvm::linalg

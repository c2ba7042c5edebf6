// Positive definite systems.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "linalg/matrix.hpp"
#include "runtime/run.hpp"

namespace swarmsvm::linalg {

/// Holds L^-1 for a matrix LL', so that solving with many rows is a matrix product.
class Cholesky {
 public:
  /// `fill` writes the lower triangle of the matrix. Where rounding has left that indefinite, its
  /// diagonal is raised, tenfold at a time; throws std::invalid_argument if that does not help.
  void assign(std::size_t size, const std::function<void(const Block&)>& fill, Run& run);

  [[nodiscard]] bool was_raised() const { return was_raised_; }

  /// out = rows * L^-T.
  void whiten(const Block& out, const Block& rows, Run& run) const;

  /// L^-T v.
  [[nodiscard]] std::vector<double> unwhiten(std::span<const double> v) const;

  [[nodiscard]] std::vector<double> solve(std::span<const double> b) const;

  [[nodiscard]] double bytes() const { return inverse_.bytes(); }

 private:
  Matrix inverse_;
  bool was_raised_ = false;
};

}  // namespace swarmsvm::linalg

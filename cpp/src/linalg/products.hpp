// Threaded, cancellable products. Each entry is summed in one order, whatever the threads.
#pragma once

#include <span>
#include <vector>

#include "linalg/matrix.hpp"
#include "runtime/run.hpp"

namespace swarmsvm::linalg {

struct Product {
  bool transposes_right = false;
  /// Whether the operand, as it is stored, has zeros above its diagonal.
  bool is_left_lower = false;
  bool is_right_lower = false;
  /// Leaves the entries above the result's diagonal undefined.
  bool is_symmetric = false;
  /// Adds to the result, and does not replace it.
  bool adds = false;
  double factor = 1;
};

/// out = factor * left * right. It writes whole vectors: up to kMaxDoubleLanes - 1 entries past the
/// end of a row of `out` become zero or, with `adds`, keep their values.
void multiply(const Block& out, const Block& left, const Block& right, const Product& product,
              Run& run);

/// matrix * x. The rows must be padded with zeros.
[[nodiscard]] std::vector<double> times(const Block& matrix, std::span<const double> x);

/// matrix' * x.
[[nodiscard]] std::vector<double> transposed_times(const Block& matrix, std::span<const double> x);

/// out = matrix'.
void transpose(const Block& out, const Block& matrix);

/// Copies the lower triangle of a square matrix to the upper one.
void mirror_lower(const Block& matrix, Run& run);

}  // namespace swarmsvm::linalg

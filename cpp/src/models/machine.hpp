// One decision function.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "kernels/kernel_rows.hpp"

namespace swarmsvm {

/// bias + the sum of terms.weights[j] * k(x, point terms.rows[j]).
struct Machine {
  RowWeights terms;
  double bias = 0;
};

/// The values of all machines for some consecutive rows.
struct ValueBatch {
  std::size_t first_row;
  std::size_t rows;
  double* values;
  std::size_t stride;

  [[nodiscard]] const double* of_machine(std::size_t machine) const {
    return values + machine * stride;
  }
};

/// What a caller reads of the values.
enum class Need : std::uint8_t { values, signs };

/// Gets every row once, in batches, from any of a run's threads.
using BatchConsumer = std::function<void(const ValueBatch&)>;

}  // namespace swarmsvm

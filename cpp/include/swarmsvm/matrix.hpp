// Input data. The library reads it during a call and keeps no pointer to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace swarmsvm {

/// The number of a row, a column or a class.
using Index = std::uint32_t;

/// A row-major matrix with a row per sample.
struct MatrixView {
  const double* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;

  [[nodiscard]] std::span<const double> row(std::size_t i) const {
    return {data + i * columns, columns};
  }
};

}  // namespace swarmsvm

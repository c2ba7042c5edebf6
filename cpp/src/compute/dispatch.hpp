// The routines of the vector level in use.
#pragma once

#include <cstddef>

#include "compute/routines.hpp"

namespace swarmsvm::compute {

[[nodiscard]] const Table& table();

template <class Real>
[[nodiscard]] const Routines<Real>& routines() {
  if constexpr (sizeof(Real) == sizeof(float)) {
    return table().float32;
  } else {
    return table().float64;
  }
}

[[nodiscard]] constexpr std::size_t padded(std::size_t size, std::size_t multiple = kPadding) {
  return (size + multiple - 1) / multiple * multiple;
}

}  // namespace swarmsvm::compute

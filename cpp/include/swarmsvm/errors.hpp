// Bad input throws std::invalid_argument, with the parameter, its value and what is allowed.
#pragma once

#include <stdexcept>

#include "swarmsvm/api.hpp"

namespace swarmsvm {

/// Work that cannot fit in memory, refused before it starts.
class SWARMSVM_API OutOfMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace swarmsvm

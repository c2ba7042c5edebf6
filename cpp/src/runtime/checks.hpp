// Errors for bad input.
#pragma once

#include <cmath>
#include <sstream>
#include <stdexcept>
#include <string>

namespace swarmsvm {

template <class... Parts>
[[nodiscard]] std::string join(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// Throws std::invalid_argument with the joined message unless the condition holds.
template <class... Parts>
void require(bool condition, const Parts&... message) {
  if (!condition) [[unlikely]] {
    throw std::invalid_argument(join(message...));
  }
}

inline void require_positive(const char* name, double value) {
  require(value > 0 && std::isfinite(value), name, " must be a finite number above 0; got ", value,
          ".");
}

inline void require_between(const char* name, double value, double low, double high) {
  require(value >= low && value <= high, name, " must be from ", low, " to ", high, "; got ", value,
          ".");
}

}  // namespace swarmsvm

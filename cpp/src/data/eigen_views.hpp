// Eigen arrays over memory that something else owns.
#pragma once

#include <Eigen/Core>
#include <type_traits>

namespace swarmsvm {

/// A vector or span as a column array, writable if its elements are.
template <class Range>
[[nodiscard]] auto as_array(Range&& range) {  // NOLINT(cppcoreguidelines-missing-std-forward)
  using Element = std::remove_pointer_t<decltype(range.data())>;
  using Array = Eigen::Array<std::remove_const_t<Element>, Eigen::Dynamic, 1>;
  using Mapped = std::conditional_t<std::is_const_v<Element>, const Array, Array>;
  return Eigen::Map<Mapped>(range.data(), static_cast<Eigen::Index>(range.size()));
}

}  // namespace swarmsvm

#include "data/validation.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <stdexcept>

namespace swarmsvm {
namespace {

bool is_accepted(const SparseView& x) {
  try {
    check_structure(x);
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

TEST(Validation, EverySmallSparseMatrixIsAcceptedOnlyIfItsColumnsAscendWithinItsWidth) {
  constexpr Index width = 3;
  const std::array<double, 4> values{};
  for (Index code = 0; code < 256; ++code) {
    const std::array<Index, 4> columns{code % 4, code / 4 % 4, code / 16 % 4, code / 64};
    for (Index second = 0; second <= 4; ++second) {
      for (Index third = second; third <= 4; ++third) {
        const std::array<std::int64_t, 4> starts{0, second, third, 4};
        bool is_valid = true;
        for (Index k = 0; k < 4; ++k) {
          const bool starts_row = k == 0 || k == second || k == third;
          is_valid = is_valid && columns[k] < width && (starts_row || columns[k - 1] < columns[k]);
        }
        ASSERT_EQ(is_accepted({starts, columns, values, width}), is_valid) << code;
      }
    }
  }
}

}  // namespace
}  // namespace swarmsvm

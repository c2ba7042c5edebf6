// Rows from LIBSVM's text, and predictions as text.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "swarmsvm/api.hpp"
#include "swarmsvm/execution.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

inline constexpr Index kMaxLibsvmIndex = 1 << 22;

struct SWARMSVM_API LibsvmRows {
  /// Sparse, with the indices as the text has them.
  StoredRows rows;
  /// Of all the text's indices, even those that `renumber` has dropped; both 1 if there are none.
  Index lowest_index = 1;
  Index highest_index = 1;
  /// Each row's label as it is written, and then a line break. A row may have none.
  std::string labels;

  /// Makes `first_index` column 0, and drops the values that are then beyond the columns.
  void renumber(Index first_index, std::size_t columns);
};

/// A line has a label, and then `index:value` pairs in any order. Empty lines and what follows a
/// `#` do not count. Throws std::invalid_argument, with the number of the first bad line.
[[nodiscard]] SWARMSVM_API LibsvmRows parse_libsvm(std::string_view text,
                                                   const Execution& execution = {});

/// A line for each row: `names[labels[row]]` unless there are no labels, and then its share of the
/// values, in the fewest digits that read back exactly.
[[nodiscard]] SWARMSVM_API std::string format_lines(std::span<const std::string> names,
                                                    std::span<const Index> labels,
                                                    std::span<const double> values, char separator);

}  // namespace swarmsvm

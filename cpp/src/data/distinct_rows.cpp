#include "data/distinct_rows.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

namespace swarmsvm {

void DistinctRows::assign(MatrixView x, std::span<const Index> columns,
                          std::span<const Index> labels) {
  // Bits are compared, so that missing values are equal.
  const auto bits = [&](std::size_t row, Index column) {
    return std::bit_cast<std::uint64_t>(x.row(row)[column]);
  };
  const auto are_equal = [&](std::size_t a, std::size_t b) {
    return labels[a] == labels[b] &&
           std::ranges::all_of(columns, [&](Index c) { return bits(a, c) == bits(b, c); });
  };
  constexpr Index empty = std::numeric_limits<Index>::max();
  table_.assign(std::bit_ceil(4 * x.rows), empty);
  const int shift = 64 - std::countr_zero(table_.size());
  first_rows_.clear();
  of_row_.resize(x.rows);
  for (Index row = 0; row < x.rows; ++row) {
    std::uint64_t hash = labels[row];
    for (const Index c : columns) hash = (std::rotl(hash, 29) ^ bits(row, c)) * 0x9e3779b97f4a7c15;
    std::size_t slot = ((hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15) >> shift;
    while (table_[slot] != empty && !are_equal(first_rows_[table_[slot]], row)) {
      slot = (slot + 1) & (table_.size() - 1);
    }
    if (table_[slot] == empty) {
      table_[slot] = static_cast<Index>(first_rows_.size());
      first_rows_.push_back(row);
    }
    of_row_[row] = table_[slot];
  }
}

}  // namespace swarmsvm

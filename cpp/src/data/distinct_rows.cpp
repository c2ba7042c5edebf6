#include "data/distinct_rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

namespace swarmsvm {
namespace {

constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

/// Bits are compared, so that missing values are equal.
std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }

/// Only the sum carries from one value to the next, which keeps long rows quick.
std::uint64_t mix(std::uint64_t hash, std::uint64_t bits, std::size_t column) {
  const std::uint64_t product = (bits ^ (bits >> 31) ^ column) * kGoldenRatio;
  return hash + (product ^ (product >> 29)) * kGoldenRatio;
}

}  // namespace

template <class Hash, class AreEqual>
void DistinctRows::number(std::span<const Index> labels, Hash hash_of, AreEqual are_equal) {
  constexpr Index empty = std::numeric_limits<Index>::max();
  table_.assign(std::bit_ceil(4 * labels.size()), empty);
  const int shift = 64 - std::countr_zero(table_.size());
  first_rows_.clear();
  of_row_.resize(labels.size());
  std::vector<std::uint64_t> hashes(labels.size());
  for (Index row = 0; row < labels.size(); ++row) hashes[row] = mix(0, hash_of(row), labels[row]);
  for (Index row = 0; row < labels.size(); ++row) {
    __builtin_prefetch(&table_[hashes[std::min<std::size_t>(row + 8, labels.size() - 1)] >> shift]);
    const auto is_equal_to = [&](Index other) {
      return hashes[other] == hashes[row] && labels[other] == labels[row] && are_equal(other, row);
    };
    std::size_t slot = hashes[row] >> shift;
    while (table_[slot] != empty && !is_equal_to(first_rows_[table_[slot]])) {
      slot = (slot + 1) & (table_.size() - 1);
    }
    if (table_[slot] == empty) {
      table_[slot] = static_cast<Index>(first_rows_.size());
      first_rows_.push_back(row);
    }
    of_row_[row] = table_[slot];
  }
}

void DistinctRows::assign(MatrixView x, std::span<const Index> columns,
                          std::span<const Index> labels) {
  const auto bits = [&](Index row, Index column) { return bits_of(x.row(row)[column]); };
  const auto hash_of = [&](Index row) {
    std::uint64_t hash = 0;
    for (const Index c : columns) hash = mix(hash, bits(row, c), c);
    return hash;
  };
  number(labels, hash_of, [&](Index a, Index b) {
    return std::ranges::all_of(columns, [&](Index c) { return bits(a, c) == bits(b, c); });
  });
}

void DistinctRows::assign(const DataView& x, std::span<const Index> labels) {
  // A few columns of long rows mostly show that no two are equal.
  constexpr std::size_t few = 16;
  if (!x.is_sparse() && x.columns() >= 16 * few) {
    std::array<Index, few> columns{};
    for (std::size_t k = 0; k < few; ++k) columns[k] = static_cast<Index>(k * x.columns() / few);
    assign(x.dense(), columns, labels);
    if (first_rows_.size() == labels.size()) return;
  }
  const auto hash_of = [&](Index i) {
    const DataView::Row row = x.row(i);
    std::uint64_t hash = 0;
    for (std::size_t k = 0; k < row.values.size(); ++k)
      hash = mix(hash, bits_of(row.values[k]), row.column(k));
    return hash;
  };
  number(labels, hash_of, [&](Index a, Index b) {
    const DataView::Row first = x.row(a);
    const DataView::Row second = x.row(b);
    return std::ranges::equal(first.values, second.values, {}, bits_of, bits_of) &&
           (!x.is_sparse() ||
            std::equal(first.indices, first.indices + first.values.size(), second.indices));
  });
}

std::vector<Index> label_targets(std::span<const double> targets) {
  DistinctRows distinct;
  distinct.assign(MatrixView{targets.data(), targets.size(), 1},
                  std::vector<Index>(targets.size()));
  return distinct.of_rows();
}

}  // namespace swarmsvm

// Points as the columns of a kernel block, and that block's values.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/kernel_space.hpp"

namespace swarmsvm {

/// Points laid out as the columns of a kernel block.
template <class Real>
class PackedColumns {
 public:
  /// The most rows that one call of fill takes.
  static constexpr std::size_t kMaxRows = 32;

  /// `points` are in the layout of `space`, which must outlive this.
  void assign(const KernelSpace& space, const Points<Real>& points, std::span<const Index> chosen);

  /// How many columns to fill at a time, so that they stay in the CPU's cache.
  [[nodiscard]] static std::size_t good_width(const KernelSpace& space);

  /// How many rows: long ones should share each read of the columns among more.
  [[nodiscard]] static std::size_t good_height(const KernelSpace& space) {
    return space.layout().dense > 256 ? kMaxRows : 8;
  }

  /// out[r][c] = k(point rows[r] of `sources`, column first + c). `first` is a multiple of the
  /// padding.
  void fill(const Points<Real>& sources, std::span<const Index> rows, std::size_t first,
            std::size_t columns, Real* const* out) const;

 private:
  struct Posting {
    Index column;
    Real value;
  };

  void pack_binary(const Points<Real>& points, std::span<const Index> chosen);
  void pack_frequent(const Points<Real>& points, std::span<const Index> chosen);
  void pack_rare(const Points<Real>& points, std::span<const Index> chosen);
  void fill_sparse_dots(const Points<Real>& sources, std::span<const Index> rows, std::size_t first,
                        std::size_t columns, Real* const* out) const;
  void fill_dots_with_bytes(compute::SparseRow<Real> source, std::size_t first, std::size_t columns,
                            Real* out) const;
  void add_rare_products(compute::SparseRow<Real> source, std::size_t first, std::size_t columns,
                         Real* out) const;

  const KernelSpace* space_ = nullptr;
  Buffer<Real> dense_;
  Buffer<Real> frequent_;
  /// Takes the place of frequent_ if the columns and the points of the space are binary.
  Buffer<std::uint32_t> binary_;
  bool is_binary_ = false;
  std::vector<Real> squares_;
  /// For each rare feature, the columns that have it.
  std::vector<std::size_t> posting_starts_;
  Buffer<Posting> postings_;
  std::vector<Index> precomputed_columns_;
};

}  // namespace swarmsvm

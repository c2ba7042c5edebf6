// A block of a kernel matrix, in whichever precision is asked for.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "compute/dispatch.hpp"
#include "kernels/kernel_rows.hpp"

namespace swarmsvm {

enum class Precision : std::uint8_t { float32, float64 };

template <class Real>
inline constexpr Precision kPrecisionOf =
    sizeof(Real) == sizeof(float) ? Precision::float32 : Precision::float64;

class KernelBlock {
 public:
  /// `cache_bytes` is for both precisions together. `whole` is as in KernelRows::assign.
  void assign(const KernelSpace& space, std::span<const Index> rows, std::span<const Index> columns,
              double cache_bytes, const KernelRows<float>* whole = nullptr) {
    space_ = &space;
    std::get<Slot<float>>(blocks_).whole = whole;
    rows_.assign(rows.begin(), rows.end());
    columns_.assign(columns.begin(), columns.end());
    cache_bytes_ = cache_bytes;
    std::get<Slot<float>>(blocks_).is_ready = false;
    std::get<Slot<double>>(blocks_).is_ready = false;
  }

  [[nodiscard]] const KernelSpace& space() const { return *space_; }
  [[nodiscard]] std::span<const Index> points() const { return rows_; }

  template <class Real>
  [[nodiscard]] KernelRows<Real>& in() {
    auto& [block, whole, is_ready] = std::get<Slot<Real>>(blocks_);
    if (!is_ready)
      block.assign(*space_, rows_, columns_,
                   sizeof(Real) == sizeof(float) ? float32_bytes() : cache_bytes_ - float32_bytes(),
                   whole);
    is_ready = true;
    return block;
  }

  /// What a cached value takes in both precisions.
  static constexpr double kBytesPerValue = sizeof(float) + sizeof(double);

  /// The cache that holds a whole block.
  [[nodiscard]] static double bytes_for(std::size_t rows, std::size_t columns) {
    return kBytesPerValue * static_cast<double>(rows + 1) *
           static_cast<double>(compute::padded(columns));
  }

 private:
  /// Most of the work is in float32, so it has the first claim.
  [[nodiscard]] double float32_bytes() const {
    const double whole = bytes_for(rows_.size(), columns_.size()) * sizeof(float) / kBytesPerValue;
    return space_->fits_float32() ? std::min(whole, 0.85 * cache_bytes_) : 0;
  }

  template <class Real>
  struct Slot {
    KernelRows<Real> block;
    const KernelRows<Real>* whole = nullptr;
    bool is_ready = false;
  };

  const KernelSpace* space_ = nullptr;
  std::vector<Index> rows_;
  std::vector<Index> columns_;
  double cache_bytes_ = 0;
  std::tuple<Slot<float>, Slot<double>> blocks_;
};

}  // namespace swarmsvm

// Dot products of listed features with a block's columns, and distances from dot products.
#pragma once

#include <cstddef>
#include <cstdint>

#include "compute/tiles.hpp"

namespace swarmsvm::compute::SWARMSVM_LEVEL {

template <class Real>
void sparse_dots(const SparseRow<Real>* sources, std::size_t count, const Panels<Real>& given,
                 Real weight, Real* const* out) {
  const Panels<Real> panels = given;
  by_vector_runs<Real, 8>(panels.columns, [=]<class Width>(Width, std::size_t column) {
    const Real* lanes[Width::value];
    for (std::size_t v = 0; v < Width::value; ++v)
      lanes[v] = lane_of(panels, column + v * kLanes<Real>);
    for (std::size_t r = 0; r < count; ++r) {
      const auto [features, values, size] = sources[r];
      Vec<Real> sums[Width::value] = {};
      for (std::size_t k = 0; k < size; ++k) {
        const std::size_t offset = features[k] * kPanel;
#pragma GCC unroll 8
        for (std::size_t v = 0; v < Width::value; ++v) {
          sums[v] = multiply_add(splat(values[k]), load(lanes[v] + offset), sums[v]);
        }
      }
      Real* const row = out[r] + column;
#pragma GCC unroll 8
      for (std::size_t v = 0; v < Width::value; ++v)
        store(row + v * kLanes<Real>, weight * sums[v]);
    }
  });
}

/// Adds the bytes of Width panels side by side.
template <class Real, std::size_t Width>
void count_matches(SparseRow<Real> source, const std::uint32_t* panel, std::size_t features,
                   Real weight, Real* out) {
  using Words = VectorOf<std::int32_t, kBinaryWords * 4>::Type;
  using Reals = typename VectorOf<Real, kBinaryWords * sizeof(Real)>::Type;
  using Sums = VectorOf<std::uint32_t, sizeof(Words)>::Type;
  Sums sums[Width] = {};
  for (std::size_t k = 0; k < source.size; ++k) {
#pragma GCC unroll 8
    for (std::size_t p = 0; p < Width; ++p) {
      Sums bytes;
      __builtin_memcpy(&bytes, panel + (p * features + source.features[k]) * kBinaryWords,
                       sizeof bytes);
      sums[p] += bytes;
    }
  }
#pragma GCC unroll 32
  for (std::size_t v = 0; v < 4 * Width; ++v) {
    const Words counts = __builtin_convertvector((sums[v / 4] >> (v % 4 * 8)) & 255, Words);
    const Reals dots = weight * __builtin_convertvector(counts, Reals);
    __builtin_memcpy(out + v * kBinaryWords, &dots, sizeof dots);
  }
}

template <class Real, std::size_t Width = 4>
void binary_dots_from(std::size_t column, const SparseRow<Real>* sources, std::size_t count,
                      const Panels<std::uint32_t> panels, Real weight, Real* const* out) {
  for (; column + (Width - 1) * kPadding < panels.columns; column += Width * kPadding) {
    const std::uint32_t* const panel =
        panels.values + column / kPadding * panels.features * kBinaryWords;
    for (std::size_t r = 0; r < count; ++r) {
      count_matches<Real, Width>(sources[r], panel, panels.features, weight, out[r] + column);
    }
  }
  if constexpr (Width > 1)
    binary_dots_from<Real, Width / 2>(column, sources, count, panels, weight, out);
}

template <class Real>
void binary_dots(const SparseRow<Real>* sources, std::size_t count,
                 const Panels<std::uint32_t>& panels, Real weight, Real* const* out) {
  binary_dots_from(0, sources, count, panels, weight, out);
}

template <class Real>
Real sum_of_squares(const Real* values, std::size_t size) {
  Vec<Real> sum{};
  for (std::size_t k = 0; k < size; ++k)
    sum = multiply_add(splat(values[k]), splat(values[k]), sum);
  return sum[0];
}

template <class Real>
void dots_to_distances(Real square, const Real* squares, std::size_t columns, Real* row) {
  for (std::size_t c = 0; c < columns; c += kLanes<Real>) {
    const auto distance = multiply_add(splat(Real{-2}), load(row + c), square + load(squares + c));
    store(row + c, distance < 0 ? Vec<Real>{} : distance);
  }
}

}  // namespace swarmsvm::compute::SWARMSVM_LEVEL

// Blocks of kernel values, and weighted sums of their rows.
#pragma once

#include <cstddef>

#include "compute/routines.hpp"
#include "compute/simd.hpp"

namespace swarmsvm::compute::SWARMSVM_LEVEL {

/// Keeps Rows x Width vectors in registers while it runs through the features.
template <class Real, Formula F, std::size_t Rows, std::size_t Width>
[[gnu::always_inline]] inline void micro_tile(std::size_t features, const Real* const* sources, const Real* panels,
                std::size_t column, Real* const* out) {
  const Real* lanes[Width];
  for (std::size_t v = 0; v < Width; ++v) {
    const std::size_t first = column + v * kLanes<Real>;
    lanes[v] = panels + first / kPanel * kPanel * features + first % kPanel;
  }
  Vec<Real> sums[Rows][Width] = {};
  for (std::size_t f = 0; f < features; ++f) {
#pragma GCC unroll 8
    for (std::size_t r = 0; r < Rows; ++r) {
      const auto x = splat(sources[r][f]);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < Width; ++v) {
        const auto z = load(lanes[v] + f * kPanel);
        // Differences, unlike |x|^2 + |z|^2 - 2x'z, lose nothing to cancellation.
        sums[r][v] = F == Formula::dot ? multiply_add(x, z, sums[r][v])
                                       : multiply_add(x - z, x - z, sums[r][v]);
      }
    }
  }
#pragma GCC unroll 8
  for (std::size_t r = 0; r < Rows; ++r) {
    Real* const row = out[r] + column;
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Width; ++v) {
      store(row + v * kLanes<Real>, sums[r][v]);
    }
  }
}

template <class Real, Formula F, std::size_t Rows, std::size_t Width>
void tile_strip(std::size_t features, const Real* const* sources, const Real* panels,
                std::size_t columns, Real* const* out) {
  std::size_t column = 0;
  for (; column + (Width - 1) * kLanes<Real> < columns; column += Width * kLanes<Real>) {
    micro_tile<Real, F, Rows, Width>(features, sources, panels, column, out);
  }
  for (; column < columns; column += kLanes<Real>) {
    micro_tile<Real, F, Rows, 1>(features, sources, panels, column, out);
  }
}

template <class Real, Formula F>
void tile_of(std::size_t features, const Real* const* sources, std::size_t count,
             const Real* panels, std::size_t columns, Real* const* out) {
  constexpr std::size_t rows = 4;
  constexpr std::size_t width = kVectorBytes == 64 ? 4 : 2;  // AVX-512 has twice the registers.
  std::size_t r = 0;
  for (; r + rows <= count; r += rows) {
    tile_strip<Real, F, rows, width>(features, sources + r, panels, columns, out + r);
  }
  for (; r < count; ++r) {
    tile_strip<Real, F, 1, 6>(features, sources + r, panels, columns, out + r);
  }
}

template <class Real>
Vec<Real> integer_power(Vec<Real> base, int degree) {
  auto result = splat(Real{1});
  for (; degree > 0; degree /= 2) {
    if (degree % 2 == 1) result *= base;
    base *= base;
  }
  return result;
}

/// tanh |x| = (1 - e) / (1 + e) with e = exp(-2 |x|).
template <class Real>
Vec<Real> hyperbolic_tangent(Vec<Real> x) {
  constexpr auto two_log2_e = static_cast<Real>(2.8853900817779268);
  const auto e = exp2_negative<Real>(larger(x, -x) * two_log2_e);
  const auto magnitude = (1 - e) / (1 + e);
  return x < 0 ? -magnitude : magnitude;
}

/// Applies a function in place. Four vectors at a time hide the latency of its long chain.
template <class Real, class Function>
void map_row(Real* row, std::size_t columns, Function function) {
  constexpr std::size_t lanes = kLanes<Real>;
  std::size_t c = 0;
  for (; c + 3 * lanes < columns; c += 4 * lanes) {
    Vec<Real> values[4];
    for (std::size_t v = 0; v < 4; ++v) values[v] = function(load(row + c + v * lanes));
    for (std::size_t v = 0; v < 4; ++v) store(row + c + v * lanes, values[v]);
  }
  for (; c < columns; c += lanes) store(row + c, function(load(row + c)));
}

/// Turns rows of squared distances or dot products into the formula's values.
template <class Real>
void finish_rows(const TileFormula& formula, Real* const* rows, std::size_t count, std::size_t columns) {
  const auto apply = [=](auto function) {
    for (std::size_t r = 0; r < count; ++r) map_row(rows[r], columns, function);
  };
  const auto offset = static_cast<Real>(formula.offset);
  const int degree = formula.degree;
  if (formula.formula == Formula::gaussian) {
    apply([](Vec<Real> x) { return exp2_negative<Real>(x); });
  } else if (formula.formula == Formula::sigmoid) {
    apply([=](Vec<Real> x) { return hyperbolic_tangent<Real>(x + offset); });
  } else if (formula.formula == Formula::polynomial) {
    apply([=](Vec<Real> x) { return integer_power<Real>(x + offset, degree); });
  }
}

template <class Real>
void tile(const TileFormula& formula, const Real* const* sources, std::size_t count,
          const Real* panels, std::size_t columns, Real* const* out) {
  const std::size_t d = formula.features;
  if (formula.formula == Formula::gaussian || formula.formula == Formula::squared_distance) {
    tile_of<Real, Formula::squared_distance>(d, sources, count, panels, columns, out);
  } else {
    tile_of<Real, Formula::dot>(d, sources, count, panels, columns, out);
  }
  finish_rows(formula, out, count, columns);
}

template <class Real, std::size_t Rows>
void add_row_group(const Real* const* rows, const double* weights, std::size_t columns,
                   double* sums) {
  const Real* row[Rows];
  Vec<Real> weight[Rows];
  for (std::size_t r = 0; r < Rows; ++r) {
    row[r] = rows[r];
    weight[r] = splat(static_cast<Real>(weights[r]));
  }
  for (std::size_t c = 0; c < columns; c += kLanes<Real>) {
    auto sum = weight[0] * load(row[0] + c);
#pragma GCC unroll 8
    for (std::size_t r = 1; r < Rows; ++r) sum = multiply_add(weight[r], load(row[r] + c), sum);
    add_to<Real>(sums + c, sum);
  }
}

/// At most eight terms are added in Real, so long sums keep the accuracy of their terms.
template <class Real, std::size_t Rows = 8>
void add_rows(const Real* const* rows, const double* weights, std::size_t count,
              std::size_t columns, double* sums) {
  std::size_t r = 0;
  for (; r + Rows <= count; r += Rows) {
    add_row_group<Real, Rows>(rows + r, weights + r, columns, sums);
  }
  if constexpr (Rows > 1) add_rows<Real, Rows / 2>(rows + r, weights + r, count - r, columns, sums);
}

}  // namespace swarmsvm::compute::SWARMSVM_LEVEL

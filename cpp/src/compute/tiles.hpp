// Blocks of kernel values, and weighted sums of their rows.
#pragma once

#include <cstddef>

#include "compute/routines.hpp"
#include "compute/simd.hpp"

namespace swarmsvm::compute::SWARMSVM_LEVEL {

/// Where feature 0 of a column is.
template <class Real>
const Real* lane_of(const Panels<Real>& panels, std::size_t column) {
  return panels.values + column / kPanel * kPanel * panels.features + column % kPanel;
}

/// Calls work(std::integral_constant<vectors>, column) along a row, Width vectors at a time.
template <class Real, std::size_t Width, class Work>
void by_vector_runs(std::size_t columns, Work work, std::size_t column = 0) {
  for (; column + (Width - 1) * kLanes<Real> < columns; column += Width * kLanes<Real>) {
    work(std::integral_constant<std::size_t, Width>{}, column);
  }
  if constexpr (Width > 1) by_vector_runs<Real, (Width + 1) / 2>(columns, work, column);
}

/// Longer rows go in slices of this many features, which stay in the cache and round less.
inline constexpr std::size_t kSlice = 512;

/// Some of the features. The sums of a later slice start at zero, and are then added.
struct Slice {
  std::size_t first;
  std::size_t end;
  bool continues;
};

/// Keeps Rows x Width vectors in registers while it runs through the features.
template <class Real, Formula F, std::size_t Rows, std::size_t Width>
[[gnu::always_inline]] inline void micro_tile(const Real* const* sources, const Panels<Real> panels,
                                              const Slice slice, std::size_t column,
                                              Real* const* out) {
  const Real* lanes[Width];
  Vec<Real> sums[Rows][Width];
#pragma GCC unroll 8
  for (std::size_t v = 0; v < Width; ++v) {
    lanes[v] = lane_of(panels, column + v * kLanes<Real>);
#pragma GCC unroll 8
    for (std::size_t r = 0; r < Rows; ++r) {
      sums[r][v] = slice.continues ? load(out[r] + column + v * kLanes<Real>) : Vec<Real>{};
    }
  }
  for (std::size_t f = slice.first; f < slice.end; ++f) {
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
      if (slice.first > 0) sums[r][v] += load(row + v * kLanes<Real>);
      store(row + v * kLanes<Real>, sums[r][v]);
    }
  }
}

template <class Real, Formula F, std::size_t Rows = 4>
void tile_of(const Real* const* sources, std::size_t count, const Panels<Real> panels,
             const Slice slice, Real* const* out) {
  // AVX-512 has twice the registers, and a dot product needs none for differences.
  constexpr std::size_t width =
      Rows == 1 ? 6 : (kVectorBytes == 64 || Rows == 2 ? 4 : (F == Formula::dot ? 3 : 2));
  std::size_t r = 0;
  for (; r + Rows <= count; r += Rows) {
    by_vector_runs<Real, width>(panels.columns, [=]<class Width>(Width, std::size_t column) {
      micro_tile<Real, F, Rows, Width::value>(sources + r, panels, slice, column, out + r);
    });
  }
  if constexpr (Rows > 1)
    tile_of<Real, F, Rows / 2>(sources + r, count - r, panels, slice, out + r);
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
void finish_rows(const TileFormula& formula, Real* const* rows, std::size_t count,
                 std::size_t columns) {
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
          const Panels<Real>& panels, bool continues, Real* const* out) {
  for (std::size_t first = 0; first < panels.features || (first == 0 && !continues);
       first += kSlice) {
    const std::size_t end = first + kSlice < panels.features ? first + kSlice : panels.features;
    const Slice slice{first, end, continues && first == 0};
    if (formula.formula == Formula::gaussian || formula.formula == Formula::squared_distance) {
      tile_of<Real, Formula::squared_distance>(sources, count, panels, slice, out);
    } else {
      tile_of<Real, Formula::dot>(sources, count, panels, slice, out);
    }
  }
  finish_rows(formula, out, count, panels.columns);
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

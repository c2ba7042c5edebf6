// The two passes over the rows that make up one SMO step.
#pragma once

#include <cstddef>

#include "compute/routines.hpp"
#include "compute/simd.hpp"

namespace swarmsvm::compute::SWARMSVM_LEVEL {

/// Finds the position of the largest value in a stream of vectors. The position replaces the low
/// bits of each value, so a plain maximum carries it along and no comparison or blend is needed.
template <class Real>
class ArgMax {
 public:
  ArgMax() {
    for (std::size_t lane = 0; lane < kLanes<Real>; ++lane) position_[lane] = Word<Real>(lane);
  }

  /// Takes the next two vectors.
  void add(Vec<Real> first, Vec<Real> second) {
    const auto a = tag(first);
    best_ = larger(best_, larger(a, tag(second)));
  }

  [[nodiscard]] std::size_t position() const {
    const Real best = reduce<Real>(best_, [](auto a, auto b) { return larger(a, b); });
    return __builtin_bit_cast(Word<Real>, best) & kMask;
  }

 private:
  static constexpr Word<Real> kMask = kMaxSmoRows - 1;

  Vec<Real> tag(Vec<Real> value) {
    const auto tagged = from_bits<Real>((to_bits<Real>(value) & ~kMask) | position_);
    position_ += Word<Real>{kLanes<Real>};
    return tagged;
  }

  Bits<Real> position_{};
  Vec<Real> best_ = splat(-2 * kBlocked<Real>);
};

template <class Real>
Violation<Real> smo_update(const SmoArrays<Real>& state, Real step, const Real* raised,
                           const Real* lowered, Real reference) {
  const auto [gradient, rise, fall, diagonal, size] = state;
  const auto steps = splat(step);
  ArgMax<Real> top;
  auto bottom = splat(kBlocked<Real>);
  for (std::size_t first = 0; first < size; first += 2 * kLanes<Real>) {
    Vec<Real> up[2];
    Vec<Real> down[2];
    for (std::size_t v = 0; v < 2; ++v) {
      const std::size_t i = first + v * kLanes<Real>;
      const auto g = multiply_add(steps, load(lowered + i) - load(raised + i), load(gradient + i));
      store(gradient + i, g);
      up[v] = g + load(rise + i) - reference;
      down[v] = g + load(fall + i);
    }
    top.add(up[0], up[1]);
    bottom = smaller(bottom, smaller(down[0], down[1]));
  }
  return {top.position(), reduce<Real>(bottom, [](auto a, auto b) { return smaller(a, b); })};
}

/// Maximises slope^2 / curvature (Fan, Chen and Lin, JMLR 2005).
template <class Real>
std::size_t smo_partner(const SmoArrays<Real>& state, const Real* row, Real self, Real top,
                        Real least_curvature) {
  const auto [gradient, rise, fall, diagonal, size] = state;
  const auto least = splat(least_curvature);
  const auto minus_two = splat(Real{-2});
  ArgMax<Real> best;
  for (std::size_t first = 0; first < size; first += 2 * kLanes<Real>) {
    Vec<Real> gain[2];
    for (std::size_t v = 0; v < 2; ++v) {
      const std::size_t i = first + v * kLanes<Real>;
      const auto slope = larger(top - (load(gradient + i) + load(fall + i)), Vec<Real>{});
      const auto curvature = multiply_add(minus_two, load(row + i), load(diagonal + i) + self);
      gain[v] = slope * slope / larger(curvature, least);
    }
    best.add(gain[0], gain[1]);
  }
  return best.position();
}

}  // namespace swarmsvm::compute::SWARMSVM_LEVEL

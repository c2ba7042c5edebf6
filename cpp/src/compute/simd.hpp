// A portable vector type over the compiler's vector extensions, as wide as the build allows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace swarmsvm::compute::SWARMSVM_LEVEL {

#if defined(SWARMSVM_VECTOR_BYTES)  // Tests run the 64-byte layout on CPUs that lack AVX-512.
inline constexpr std::size_t kVectorBytes = SWARMSVM_VECTOR_BYTES;
#elif defined(__AVX512F__)
inline constexpr std::size_t kVectorBytes = 64;
#elif defined(__AVX2__)
inline constexpr std::size_t kVectorBytes = 32;
#else
inline constexpr std::size_t kVectorBytes = 16;
#endif

template <class Element, std::size_t Bytes>
struct VectorOf {
  using Type [[gnu::vector_size(Bytes)]] = Element;
};

template <class Real>
using Vec = typename VectorOf<Real, kVectorBytes>::Type;
template <class Real>
using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
/// The bit patterns of a Vec.
template <class Real>
using Bits = Vec<Word<Real>>;
template <class Real>
inline constexpr std::size_t kLanes = kVectorBytes / sizeof(Real);

template <class Real>
Vec<Real> load(const Real* from) {
  Vec<Real> value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class Real>
void store(Real* to, Vec<Real> value) {
  __builtin_memcpy(to, &value, sizeof value);
}

template <class Real>
Vec<Real> splat(Real value) {
  return value - Vec<Real>{};
}

template <class Real>
Bits<Real> to_bits(Vec<Real> value) {
  return __builtin_bit_cast(Bits<Real>, value);
}

template <class Real>
Vec<Real> from_bits(Bits<Real> bits) {
  return __builtin_bit_cast(Vec<Real>, bits);
}

template <class V>
V larger(V a, V b) {
  return a > b ? a : b;
}

template <class V>
V smaller(V a, V b) {
  return a < b ? a : b;
}

/// a * b + c. The layer is built without automatic contraction and fuses only here, so that a
/// value is rounded the same way in every loop that computes it.
template <class V>
V multiply_add(V a, V b, V c) {
  [[maybe_unused]] constexpr bool is_single = sizeof(a[0]) == 4;
#if defined(__AVX512F__)
  if constexpr (is_single) return _mm512_fmadd_ps(a, b, c);
  if constexpr (!is_single) return _mm512_fmadd_pd(a, b, c);
#elif defined(__AVX2__)
  if constexpr (is_single) return _mm256_fmadd_ps(a, b, c);
  if constexpr (!is_single) return _mm256_fmadd_pd(a, b, c);
#elif defined(__aarch64__) && !defined(SWARMSVM_VECTOR_BYTES)
  if constexpr (is_single) return vfmaq_f32(c, a, b);
  if constexpr (!is_single) return vfmaq_f64(c, a, b);
#else
  return a * b + c;
#endif
}

template <std::size_t Distance, class V, std::size_t... Lane>
V swap_lanes(V value, std::index_sequence<Lane...> /*lanes*/) {
  return __builtin_shufflevector(value, value, (Lane ^ Distance)...);
}

/// Combines all lanes pairwise.
template <class Real, std::size_t Distance = kLanes<Real> / 2, class Combine>
Real reduce(Vec<Real> value, Combine combine) {
  value = combine(value, swap_lanes<Distance>(value, std::make_index_sequence<kLanes<Real>>{}));
  if constexpr (Distance == 1) {
    return value[0];
  } else {
    return reduce<Real, Distance / 2>(value, combine);
  }
}

/// One half of the lanes, as doubles.
template <std::size_t Half, std::size_t... Lane>
Vec<double> widen(Vec<float> value, std::index_sequence<Lane...> /*lanes*/) {
  const auto half = __builtin_shufflevector(value, value, (Half * kLanes<double> + Lane)...);
  // GCC 12 makes many instructions of the portable form.
#if defined(__AVX512F__)
  return _mm512_cvtps_pd(half);
#elif defined(__AVX2__)
  return _mm256_cvtps_pd(half);
#else
  return __builtin_convertvector(half, Vec<double>);
#endif
}

/// Adds a vector to kLanes<Real> doubles.
template <class Real>
void add_to(double* sums, Vec<Real> value) {
  if constexpr (std::is_same_v<Real, double>) {
    store(sums, load(sums) + value);
  } else {
    constexpr auto lanes = std::make_index_sequence<kLanes<double>>{};
    add_to<double>(sums, widen<0>(value, lanes));
    add_to<double>(sums + kLanes<double>, widen<1>(value, lanes));
  }
}

/// 2^-x for x >= 0, to about one rounding error. Results too small to matter are exactly zero,
/// which keeps slow subnormal numbers out of everything downstream.
template <class Real>
[[gnu::always_inline]] inline Vec<Real> exp2_negative(Vec<Real> x) {
  constexpr bool is_single = sizeof(Real) == 4;
  constexpr int mantissa = is_single ? 23 : 52;
  // Adding 1.5 * 2^mantissa rounds to an integer and leaves it in the low bits.
  const auto rounder = splat(static_cast<Real>(Word<Real>{3} << (mantissa - 1)));
  const auto whole = rounder - x;
  const auto fraction = (rounder - whole) - x;
  const auto horner = [fraction](double first, auto... rest) {
    auto sum = splat(static_cast<Real>(first));
    ((sum = multiply_add(sum, fraction, splat(static_cast<Real>(rest)))), ...);
    return sum;
  };
  // Chebyshev fits of (2^f - 1) / f on [-1/2, 1/2].
  Vec<Real> power;
  if constexpr (is_single) {
    power = horner(1.545316294512069e-4, 1.3390863364671234e-3, 9.618082557277852e-3,
                   5.550357114219078e-2, 0.24022650760568126, 0.6931471880262288, 1.0);
  } else {
    power = horner(4.4549605981865186e-10, 7.072585949269223e-9, 1.0178062445845774e-7,
                   1.321544258792169e-6, 1.525273382983612e-5, 1.540353044173605e-4,
                   1.3333558146416936e-3, 9.618129107606888e-3, 5.55041086648216e-2,
                   0.24022650695910097, 0.6931471805599453, 1.0);
  }
  const auto value = from_bits<Real>(to_bits<Real>(power) + (to_bits<Real>(whole) << mantissa));
  return x < Real{is_single ? 80 : 200} ? value : Vec<Real>{};
}

}  // namespace swarmsvm::compute::SWARMSVM_LEVEL

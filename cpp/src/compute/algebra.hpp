// Dense float64 algebra at this build's vector width. The build renames Eigen's namespace per
// level.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cstddef>

#include "compute/routines.hpp"
#include "compute/simd.hpp"

namespace swarmsvm::compute::SWARMSVM_LEVEL {

inline bool invert_factor(double* matrix, const Columns& inverse) {
  const auto size = Eigen::Index(inverse.count);
  Eigen::Map<Eigen::MatrixXd> factor(matrix, size, size);
  if (Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(factor).info() != Eigen::Success) return false;
  Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>> out(
      inverse.data, size, size, Eigen::OuterStride<>(Eigen::Index(inverse.stride)));
  out.setIdentity();
  // By blocks of columns, each of which is zero below its end.
  constexpr Eigen::Index block = 96;
  for (Eigen::Index first = 0; first < size; first += block) {
    const Eigen::Index end = first + block < size ? first + block : size;
    const auto upper = factor.topLeftCorner(end, end).transpose().triangularView<Eigen::Upper>();
    upper.solveInPlace(out.block(0, first, end, end - first));
  }
  return true;
}

// The products below are often tiny, where Eigen's handling of ragged ends would dominate.

/// Calls work(std::integral_constant<width>, first) on runs of four columns, then on the rest.
template <class Work>
void by_column_runs(std::size_t count, Work work) {
  std::size_t first = 0;
  for (; first + 4 <= count; first += 4) work(std::integral_constant<std::size_t, 4>{}, first);
  for (; first < count; ++first) work(std::integral_constant<std::size_t, 1>{}, first);
}

inline void multiply(const Columns& matrix, const double* weights, double* out) {
  const auto [data, stride, rows, count] = matrix;
  for (std::size_t i = 0; i < rows; i += kLanes<double>) store(out + i, Vec<double>{});
  by_column_runs(count, [=]<class Width>(Width, std::size_t first) {
    Vec<double> weight[Width::value];
    for (std::size_t c = 0; c < Width::value; ++c) weight[c] = splat(weights[first + c]);
    for (std::size_t i = 0; i < rows; i += kLanes<double>) {
      auto sum = load(out + i);
      for (std::size_t c = 0; c < Width::value; ++c) {
        sum = multiply_add(weight[c], load(data + (first + c) * stride + i), sum);
      }
      store(out + i, sum);
    }
  });
}

inline void multiply_transposed(const Columns& matrix, const double* x, double* out) {
  const auto [data, stride, rows, count] = matrix;
  by_column_runs(count, [=]<class Width>(Width, std::size_t first) {
    Vec<double> sums[Width::value] = {};
    for (std::size_t i = 0; i < rows; i += kLanes<double>) {
      for (std::size_t c = 0; c < Width::value; ++c) {
        sums[c] = multiply_add(load(x + i), load(data + (first + c) * stride + i), sums[c]);
      }
    }
    for (std::size_t c = 0; c < Width::value; ++c) {
      out[first + c] = reduce<double>(sums[c], [](auto a, auto b) { return a + b; });
    }
  });
}

inline void add_outer_product(const Columns& matrix, const double* x, const double* weights) {
  const auto [data, stride, rows, count] = matrix;
  by_column_runs(count, [=]<class Width>(Width, std::size_t first) {
    Vec<double> weight[Width::value];
    for (std::size_t c = 0; c < Width::value; ++c) weight[c] = splat(weights[first + c]);
    for (std::size_t i = 0; i < rows; i += kLanes<double>) {
      const auto values = load(x + i);
      for (std::size_t c = 0; c < Width::value; ++c) {
        double* const entry = data + (first + c) * stride + i;
        store(entry, multiply_add(weight[c], values, load(entry)));
      }
    }
  });
}

inline double dot(const double* x, const double* y, std::size_t size) {
  constexpr std::size_t lanes = kLanes<double>;
  Vec<double> sums[4] = {};
  std::size_t i = 0;
  for (; i + 3 * lanes < size; i += 4 * lanes) {
    for (std::size_t v = 0; v < 4; ++v) {
      sums[v] = multiply_add(load(x + i + v * lanes), load(y + i + v * lanes), sums[v]);
    }
  }
  for (; i < size; i += lanes) sums[0] = multiply_add(load(x + i), load(y + i), sums[0]);
  return reduce<double>((sums[1] + sums[2] + sums[3]) + sums[0],
                        [](auto a, auto b) { return a + b; });
}

inline void add_scaled(double weight, const double* x, double* y, std::size_t size) {
  const auto weights = splat(weight);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < size; i += kLanes<double>) {
    store(y + i, multiply_add(weights, load(x + i), load(y + i)));
  }
}

}  // namespace swarmsvm::compute::SWARMSVM_LEVEL

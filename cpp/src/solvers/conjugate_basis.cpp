#include "solvers/conjugate_basis.hpp"

#include <algorithm>
#include <cmath>

#include "compute/dispatch.hpp"
#include "data/eigen_views.hpp"

namespace swarmsvm {
namespace {

using compute::kMaxDoubleLanes;

}  // namespace

void ConjugateBasis::reset(std::size_t capacity) {
  // An odd number of cache lines, so that the columns spread over the cache's sets.
  const std::size_t stride = compute::padded(capacity, 2 * kMaxDoubleLanes) + kMaxDoubleLanes;
  j_ = {.data = storage_.reserve(stride * capacity), .stride = stride, .rows = 0, .count = 0};
  for (auto* vector : {&input_, &direction_, &coordinates_, &by_column_, &by_row_}) {
    if (vector->size() < stride) vector->resize(stride);
  }
}

/// The products run over whole vectors, so the rows just past the last must be zero.
void ConjugateBasis::set_rows(std::size_t rows) {
  const std::size_t first = std::min(rows, j_.rows);
  const std::size_t end = compute::padded(rows, kMaxDoubleLanes);
  for (std::size_t c = 0; c < j_.count; ++c) {
    std::fill(j_.data + c * j_.stride + first, j_.data + c * j_.stride + end, 0.0);
  }
  j_.rows = rows;
}

bool ConjugateBasis::assign_matrix(std::size_t size) {
  j_.rows = j_.count = size;
  if (!compute::table().algebra.invert_factor(matrix_.data(), j_)) {
    j_.rows = j_.count = 0;
    return false;
  }
  set_rows(size);
  return true;
}

void ConjugateBasis::keep_sum() {
  compute::table().algebra.multiply_transposed(j_, input_.data(), by_column_.data());
  forbid(std::span(by_column_).first(j_.count));
}

double ConjugateBasis::add(std::size_t partner, double curvature, double least) {
  const auto& algebra = compute::table().algebra;
  if (j_.rows % kMaxDoubleLanes == 0) {
    set_rows(j_.rows + 1);
  } else {
    ++j_.rows;
  }
  if (partner == j_.rows - 1) return 0;
  // Gram-Schmidt in A's inner product.
  algebra.multiply_transposed(j_, input_.data(), by_column_.data());
  const double found = curvature - as_array(std::span(by_column_).first(j_.count)).square().sum();
  const double kept = std::max(std::abs(found), least);
  const std::span column(j_.data + j_.count * j_.stride, compute::padded(j_.rows, kMaxDoubleLanes));
  std::ranges::fill(column.last(kMaxDoubleLanes), 0.0);
  algebra.multiply(j_, by_column_.data(), column.data());
  column[partner] += 1;
  column[j_.rows - 1] = -1;
  as_array(column) *= 1 / std::sqrt(kept);
  ++j_.count;
  return kept - found;
}

/// Gives up the moves Jz with normal'z != 0: a reflection gathers them in the last column.
void ConjugateBasis::forbid(std::span<double> normal) {
  const auto& algebra = compute::table().algebra;
  auto h = as_array(normal);
  const double length = std::copysign(std::sqrt(h.square().sum()), normal.back());
  if (length != 0) {
    normal.back() += length;
    algebra.multiply(j_, normal.data(), by_row_.data());
    auto coordinates = as_array(std::span(coordinates_).first(j_.count));
    const double along = (h * coordinates).sum();
    h *= -1 / (length * normal.back());
    algebra.add_outer_product(j_, by_row_.data(), normal.data());
    coordinates += along * h;
  }
  --j_.count;
  as_array(std::span(direction_).first(j_.rows)) -=
      coordinates_[j_.count] * as_array(std::span(j_.data + j_.count * j_.stride, j_.rows));
}

void ConjugateBasis::remove(std::size_t variable, bool is_last_of_group) {
  if (!is_last_of_group) {
    for (std::size_t c = 0; c < j_.count; ++c) by_column_[c] = j_.data[c * j_.stride + variable];
    forbid(std::span(by_column_).first(j_.count));
  }
  const std::size_t last = --j_.rows;
  direction_[variable] = direction_[last];
  for (std::size_t c = 0; c < j_.count; ++c) {
    double* const column = j_.data + c * j_.stride;
    column[variable] = column[last];
    column[last] = 0;
  }
}

void ConjugateBasis::aim() {
  const auto& algebra = compute::table().algebra;
  algebra.multiply_transposed(j_, input_.data(), coordinates_.data());
  algebra.multiply(j_, coordinates_.data(), direction_.data());
}

void ConjugateBasis::advance(double share) {
  as_array(std::span(coordinates_).first(j_.count)) *= 1 - share;
  as_array(std::span(direction_).first(j_.rows)) *= 1 - share;
}

}  // namespace swarmsvm

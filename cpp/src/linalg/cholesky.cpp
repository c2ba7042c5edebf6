#include "linalg/cholesky.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "linalg/products.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm::linalg {
namespace {

/// Eigen factors blocks up to this size, and products join them.
constexpr std::size_t kLeaf = 48;

/// A pivot that is a smaller share of its diagonal entry is mostly rounding error.
constexpr double kLeastPivot = 4e-15;

bool invert_leaf(const Block& a) {
  const std::size_t size = a.rows;
  std::array<double, kLeaf * kLeaf> by_column;  // NOLINT(*-member-init): written first
  for (std::size_t r = 0; r < size; ++r) {
    for (std::size_t c = 0; c <= r; ++c) by_column[c * size + r] = a(r, c);
  }
  // L^-T by columns is L^-1 by rows.
  return compute::table().algebra.invert_factor(by_column.data(), {a.data, a.stride, size, size});
}

/// Turns the lower triangle of LL' into L^-1, with zeros above it.
bool invert_factor(const Block& a, Run& run) {
  if (a.rows <= kLeaf) return invert_leaf(a);
  const std::size_t head =
      compute::padded(a.rows / 2, a.rows > 4 * kLeaf ? kLeaf : compute::kPanel);
  const std::size_t tail = a.rows - head;
  const Block top = a.part(0, 0, head, head);
  const Block side = a.part(head, 0, tail, head);
  const Block corner = a.part(head, head, tail, tail);
  if (!invert_factor(top, run)) return false;
  const Matrix factor(tail, head);
  multiply(factor, side, top, {.transposes_right = true, .is_right_lower = true}, run);
  multiply(corner, factor, factor,
           {.transposes_right = true, .is_symmetric = true, .adds = true, .factor = -1}, run);
  if (!invert_factor(corner, run)) return false;
  multiply(side, factor, top, {.is_right_lower = true}, run);
  multiply(factor, corner, side, {.is_left_lower = true, .factor = -1}, run);
  for (std::size_t r = 0; r < tail; ++r) std::ranges::copy(factor.row(r), side.row(r).begin());
  for (std::size_t r = 0; r < head; ++r) std::fill_n(&a(r, head), tail, 0.0);
  return true;
}

}  // namespace

void Cholesky::assign(std::size_t size, const std::function<void(const Block&)>& fill, Run& run) {
  std::vector<double> diagonal(size);
  for (double raise = 0;; raise = std::max(10 * raise, 1e-13)) {
    require(raise < 1e-3, "A matrix of the fit is not positive definite, or overflows. Scale the ",
            "features, for example with StandardScaler, or raise ridge.");
    inverse_.resize(size, size);
    fill(inverse_);
    for (std::size_t i = 0; i < size; ++i) diagonal[i] = inverse_(i, i) *= 1 + raise;
    bool is_sound = invert_factor(inverse_, run);
    for (std::size_t i = 0; i < size && is_sound; ++i) {
      is_sound = kLeastPivot * diagonal[i] * inverse_(i, i) * inverse_(i, i) < 1;
    }
    was_raised_ = raise > 0;
    if (is_sound) return;
  }
}

void Cholesky::whiten(const Block& out, const Block& rows, Run& run) const {
  multiply(out, rows, inverse_, {.transposes_right = true, .is_right_lower = true}, run);
}

std::vector<double> Cholesky::unwhiten(std::span<const double> v) const {
  return transposed_times(inverse_, v);
}

std::vector<double> Cholesky::solve(std::span<const double> b) const {
  return unwhiten(times(inverse_, b));
}

}  // namespace swarmsvm::linalg

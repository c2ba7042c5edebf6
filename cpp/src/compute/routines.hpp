// The functions that exist once per instruction set. Only plain pointers and trivial structs cross
// this boundary, so that the linker has no inline code to merge between the builds.
#pragma once

#include <cstddef>
#include <cstdint>

namespace swarmsvm::compute {

/// Points that form the columns of a kernel block are stored in panels of this many: feature f of
/// column c is at `(c / kPanel * features + f) * kPanel + c % kPanel`.
inline constexpr std::size_t kPanel = 16;

/// Every other array that a routine reads or writes by column is padded to a multiple of this.
inline constexpr std::size_t kPadding = 32;

/// Features that are 0 or 1 take a byte each. A panel of kPadding columns has these words for each
/// feature, and column c is byte c / kBinaryWords of word c % kBinaryWords.
inline constexpr std::size_t kBinaryWords = kPadding / 4;

/// The SMO passes keep a row's index in the low bits of its score, which limits their length.
inline constexpr std::size_t kMaxSmoRows = 4096;

/// Added to a gradient to take its row out of a maximum or minimum. Finite, so that it can be
/// tagged with an index.
template <class Real>
inline constexpr Real kBlocked = static_cast<Real>(sizeof(Real) == 4 ? 1e30 : 1e290);

/// What a tile computes from two points x and z.
enum class Formula : std::uint8_t {
  squared_distance,  ///< |x - z|^2
  gaussian,          ///< 2^(-|x - z|^2)
  dot,               ///< x'z
  polynomial,        ///< (x'z + offset)^degree
  sigmoid,           ///< tanh(x'z + offset)
};

struct TileFormula {
  Formula formula;
  int degree;
  double offset;
};

/// The points of a block's columns.
template <class Real>
struct Panels {
  const Real* values;
  std::size_t features;
  std::size_t columns;
};

template <class Real>
struct SparseRow {
  const std::uint32_t* features;
  const Real* values;
  std::size_t size;
};

/// The state of an SMO run. `gradient + rise` is the gain per unit of raising a multiplier and
/// `gradient + fall` the loss per unit of lowering it; -kBlocked and kBlocked forbid the move.
template <class Real>
struct SmoArrays {
  Real* gradient;
  const Real* rise;
  const Real* fall;
  const Real* diagonal;
  std::size_t size;
};

template <class Real>
struct Violation {
  std::size_t top;  ///< The row with the largest `gradient + rise`.
  Real bottom;      ///< The smallest `gradient + fall`.
};

template <class Real>
struct Routines {
  /// out[r][c] = formula(sources[r], column c). A value does not depend on the tile's shape. With
  /// `continues`, `out` already holds the squared distance or dot product over other features.
  void (*tile)(const TileFormula& formula, const Real* const* sources, std::size_t count,
               const Panels<Real>& panels, bool continues, Real* const* out);

  /// out[r][c] = weight * the dot product of sources[r] and column c.
  void (*sparse_dots)(const SparseRow<Real>* sources, std::size_t count, const Panels<Real>& panels,
                      Real weight, Real* const* out);

  /// The same, to the bit, where every value is 0 or 1 and no product is above 255.
  void (*binary_dots)(const SparseRow<Real>* sources, std::size_t count,
                      const Panels<std::uint32_t>& panels, Real weight, Real* const* out);

  /// Rounded exactly as sparse_dots rounds a point's product with itself.
  Real (*sum_of_squares)(const Real* values, std::size_t size);

  /// Turns x'z into |x - z|^2 along a row, given |x|^2 and each |z|^2.
  void (*dots_to_distances)(Real square, const Real* squares, std::size_t columns, Real* row);

  /// sums[c] += the sum over r of weights[r] * rows[r][c].
  void (*add_rows)(const Real* const* rows, const double* weights, std::size_t count,
                   std::size_t columns, double* sums);

  /// Subtracts step * (raised - lowered) from the gradient and finds its extremes. `top` is exact
  /// to 2^-11 of its distance from `reference`.
  Violation<Real> (*smo_update)(const SmoArrays<Real>& state, Real step, const Real* raised,
                                const Real* lowered, Real reference);

  /// The row to lower that gains most together with raising the row whose kernel row is `row`,
  /// whose diagonal is `self` and whose slope is `top`.
  std::size_t (*smo_partner)(const SmoArrays<Real>& state, const Real* row, Real self, Real top,
                             Real least_curvature);
};

inline constexpr std::size_t kMaxDoubleLanes = 8;

/// A column-major matrix. Its columns are zero from `rows` up to a multiple of kMaxDoubleLanes, and
/// a vector with a value per row has room for as many.
struct Columns {
  double* data;
  std::size_t stride;
  std::size_t rows;
  std::size_t count;
};

struct Algebra {
  /// For a positive definite matrix LL', of which only the lower triangle is given, writes L^-T.
  /// Overwrites the matrix, and returns false if it is not positive definite.
  bool (*invert_factor)(double* matrix, const Columns& inverse);

  /// out = matrix * weights.
  void (*multiply)(const Columns& matrix, const double* weights, double* out);

  /// out = matrix' * x.
  void (*multiply_transposed)(const Columns& matrix, const double* x, double* out);

  /// matrix += x * weights'.
  void (*add_outer_product)(const Columns& matrix, const double* x, const double* weights);

  /// x'y, of vectors that are padded with zeros as a column is.
  double (*dot)(const double* x, const double* y, std::size_t size);

  /// y += weight * x, padded likewise.
  void (*add_scaled)(double weight, const double* x, double* y, std::size_t size);
};

/// The weighted loss over some rows. `margins` has a run of `size` values for each rival of a row's
/// own class: the base-2 logarithm of the rival's odds against it. `size` is a multiple of
/// kPadding.
using MarginLoss = float (*)(const float* margins, std::size_t rivals, const float* weights,
                             std::size_t size);

struct Table {
  Routines<float> float32;
  Routines<double> float64;
  Algebra algebra;
  MarginLoss error_loss;
  MarginLoss brier_loss;
  /// Adds a row's values, except NaN, to the weights, the deviations from `center`, and their
  /// squares.
  void (*add_moments)(const double* row, std::size_t size, double weight, const double* center,
                      double* totals, double* sums, double* squares);
  /// A positive value is a vote for the first class, and any other for the second. Each value is
  /// added to the first's sum, and taken from the second's.
  void (*add_votes)(const double* values, std::size_t size, double* first_votes,
                    double* second_votes, double* first_sums, double* second_sums);
};

}  // namespace swarmsvm::compute

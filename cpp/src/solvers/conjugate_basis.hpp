// The inverse of a quadratic form on a changing set of variables, in groups whose sums are fixed.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "compute/routines.hpp"
#include "runtime/buffer.hpp"

namespace swarmsvm {

/// Holds a matrix J whose columns span the moves that keep the sums, with J'AJ = I, as the method
/// of Goldfarb and Idnani (1983) does. The best move for a gradient g is then JJ'g. A variable
/// joins or leaves in two matrix-vector products, with none of a triangular solve's waiting for the
/// last row.
class ConjugateBasis {
 public:
  /// Empties the set, and makes room for `capacity` variables.
  void reset(std::size_t capacity);

  /// Room for A, column-major, for assign_matrix. The caller fills its lower triangle.
  [[nodiscard]] double* matrix(std::size_t size) { return matrix_.reserve(size * size); }

  /// Takes all variables at once, by Cholesky. False if A is not positive definite.
  [[nodiscard]] bool assign_matrix(std::size_t size);

  /// After assign_matrix, fixes the sum of the variables whose input() is 1 and not 0.
  void keep_sum();

  /// A value for each variable, which add and aim read.
  [[nodiscard]] double* input() { return input_.data(); }

  /// Appends a variable. With p the move that raises it and lowers `partner`, input() holds Ap and
  /// `curvature` is p'Ap. Returns what had to be added to its diagonal entry of A to keep a
  /// curvature of at least `least`. The first variable of a group is its own partner.
  double add(std::size_t partner, double curvature, double least);

  /// The last variable takes the place of this one, and the direction becomes the best without it.
  void remove(std::size_t variable, bool is_last_of_group);

  /// Sets the direction to the best move for the gradient in input().
  void aim();

  [[nodiscard]] std::span<const double> direction() const { return {direction_.data(), j_.rows}; }

  /// Accounts for a move along this share of the direction.
  void advance(double share);

 private:
  void forbid(std::span<double> normal);
  void set_rows(std::size_t rows);

  Buffer<double> storage_;
  Buffer<double> matrix_;
  compute::Columns j_{};
  std::vector<double> input_;
  std::vector<double> direction_;
  std::vector<double> coordinates_;  ///< Of the direction, in the basis.
  std::vector<double> by_column_;
  std::vector<double> by_row_;
};

}  // namespace swarmsvm

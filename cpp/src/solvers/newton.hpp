// A Newton step on the free multipliers, for the large C at which SMO zigzags.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/buffer.hpp"
#include "runtime/run.hpp"

namespace swarmsvm {

/// Maximises g'd - d'Ad/2 under sum(d) = 0, where A is the free rows' kernel block plus a ridge.
/// It walks towards the optimum, pins each multiplier that meets a bound, and turns towards the
/// optimum of the rest. With A = LL' and z = L^-1 g, the direction is L^-T times the part of z that
/// is orthogonal to L^-1 c for every constraint c'd = 0, so one factorisation serves all turns.
class Newton {
 public:
  struct Variable {
    double value;
    double lower;
    double upper;
    double gradient;
  };

  /// Room for A, column-major. The caller fills its lower triangle.
  [[nodiscard]] double* matrix(std::size_t size) { return factor_.reserve(size * size); }

  /// Returns false, and moves nothing, if A is not positive definite.
  [[nodiscard]] bool improve(std::span<Variable> variables, Run& run);

  /// How many multipliers the last call pinned.
  [[nodiscard]] std::size_t pinned() const { return pinned_.size(); }

 private:
  [[nodiscard]] bool add_constraint(std::size_t index, std::size_t first);
  void find_direction();

  std::size_t size_ = 0;
  Buffer<double> factor_;
  Buffer<double> constraints_;
  std::vector<double> z_;
  std::vector<double> direction_;
  std::vector<std::size_t> pinned_;
};

}  // namespace swarmsvm

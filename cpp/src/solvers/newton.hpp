// Newton steps on the free multipliers, for the large C at which SMO zigzags.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <vector>

#include "kernels/kernel_rows.hpp"
#include "solvers/conjugate_basis.hpp"
#include "solvers/dual.hpp"

namespace swarmsvm {

/// Walks towards the optimum of the free multipliers, pins each one that meets a bound, and turns
/// towards the optimum of the rest. The curvature is their kernel block plus a small ridge, which
/// shortens the step but does not move the optimum. Its inverse is kept from step to step, and from
/// one working set to the next, and only updated for the rows that joined or left.
template <class Real>
class Newton {
 public:
  /// A larger factorisation could not be interrupted in time.
  static constexpr std::size_t kMaxRows = 1500;

  /// Begins a problem on this many rows.
  void restart(std::size_t rows);

  /// Turns to another working set of the problem.
  void attach(KernelRows<Real>& kernel, const Dual& dual);

  /// Tells of a row that became free, or ceased to be.
  void note_change(std::size_t row, bool is_free) {
    const bool is_member = member_of_origin_[kernel_->origin(row)] != kNone;
    free_ += is_free ? 1 : -1;
    pending_ += is_free == is_member ? -1 : 1;
  }

  /// What the next step would cost, in the time that SMO spends on one row.
  [[nodiscard]] double cost() const;

  /// Proposes new values for some rows. `gradient` is that of the working set, plus any constant.
  void propose(const Real* gradient, std::vector<Index>& rows, std::vector<double>& values,
               Run& run);

  /// Tells that a proposal was no gain: rounding has spoilt the inverse.
  void distrust();

 private:
  static constexpr Index kNone = std::numeric_limits<Index>::max();

  struct Member {
    Index origin;  ///< Its row in the whole problem.
    Index row;     ///< In the working set, or kNone.
    std::size_t group;
    double diagonal;
    double value;
  };

  [[nodiscard]] double update_cost() const;
  [[nodiscard]] double rebuild_cost() const;
  [[nodiscard]] double ridge_of(Index row) const;
  void clear();
  void enlist(Index row);
  void remove(std::size_t member);
  void update_members(Run& run);
  [[nodiscard]] bool rebuild();
  [[nodiscard]] std::size_t walk();

  KernelRows<Real>* kernel_ = nullptr;
  const Dual* dual_ = nullptr;
  std::size_t capacity_ = 0;
  double ridge_ = 0;
  double free_ = 0;
  double pending_ = 0;  ///< Rows that are free but not members, or members but not free.
  std::vector<Member> members_;
  std::array<std::size_t, 2> group_sizes_{};
  std::vector<Index> member_of_origin_;
  std::vector<Index> free_rows_;
  ConjugateBasis basis_;
};

}  // namespace swarmsvm

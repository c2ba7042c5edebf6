// The two halves of one pair of classes: shared by the fit and by the search.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "models/twin/half.hpp"
#include "models/voting.hpp"

namespace swarmsvm::twin {

/// Throws std::invalid_argument for a parameter out of range.
void check_options(const TwinOptions& options, std::size_t classes);

/// The rows of the largest pair of these classes.
[[nodiscard]] std::size_t largest_pair(std::span<const std::vector<Index>> rows_of_class);

/// A distance is the length of a row's scaled residuals on the planes.
struct HalfPlanes {
  /// Finished, and one for each direction.
  std::vector<Plane> planes;
  std::vector<double> scales;
  std::vector<std::int64_t> sweeps;
  Termination termination = Termination::converged;
  bool raised_ridge = false;
  bool vanishes = false;
};

/// Takes one more direction into the distances of some rows, which start empty.
void add_residuals(std::vector<double>& distances, std::span<const double> residuals, double scale);

/// Each row votes for its nearer class, and in a tie for the earlier one.
void cast_votes(Ballot& ballot, ClassPair pair, std::span<const double> positive_distances,
                std::span<const double> negative_distances);

/// Everything that does not depend on C. It is immutable, so threads may share it.
class Pair {
 public:
  /// The source and the options must outlive it. It serves penalties up to `largest_c`.
  Pair(const Source& source, std::span<const Index> positives, std::span<const Index> negatives,
       std::span<const double> costs, const TwinOptions& options, double largest_c, Run& run);

  [[nodiscard]] const MappedRows& rows() const { return rows_; }
  [[nodiscard]] double bytes() const;

  /// How many threads the two solves repay.
  [[nodiscard]] std::size_t useful_threads() const;

  [[nodiscard]] HalfPlanes solve(std::size_t half, double c, Multipliers& multipliers,
                                 Run& run) const;

 private:
  [[nodiscard]] HalfProblem problem_of(std::size_t half) const;
  [[nodiscard]] double scale_of(const Plane& plane, Run& run) const;

  const Source& source_;
  const TwinOptions& options_;
  MappedRows rows_;
  std::array<std::unique_ptr<Half>, 2> halves_;
};

}  // namespace swarmsvm::twin

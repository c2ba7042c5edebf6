// One half of a twin classifier. With P its own rows and r_j those of the other class:
//
//     minimise  u'(P'P + ridge I)u / 2 + C * the sum of cost_j * loss(1 - r_j'u).
//
// For planes a row is (phi(x), 1). For projections it is phi(x) minus the own rows' mean, without
// its parts along the earlier directions. Own rows are scaled by the roots of their costs.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "models/twin/mapped_rows.hpp"
#include "solvers/box_qp.hpp"

namespace swarmsvm::twin {

struct RowRange {
  std::size_t first;
  std::size_t count;
};

struct HalfProblem {
  const MappedRows& rows;
  RowRange own;
  RowRange other;
  double ridge;
  const TwinOptions& options;

  [[nodiscard]] bool has_bias() const { return options.family == TwinFamily::planes; }
  /// Otherwise the length of a plane need only tell whether it is zero.
  [[nodiscard]] bool needs_lengths() const {
    return options.directions > 1 || options.is_geometric;
  }
  [[nodiscard]] std::span<const double> costs(RowRange range) const {
    return rows.costs().subspan(range.first, range.count);
  }
};

/// The multipliers of a half's last solve, from which the next one starts.
class Multipliers {
 public:
  /// The next solve starts from zero.
  void forget() { c_ = 0; }

  /// The first variables are those of the other class's rows, which the hinge loss bounds by C
  /// times their costs. No others have bounds.
  BoxOutcome solve(BoxObjective& objective, std::span<const double> diagonal,
                   const HalfProblem& problem, double c, Run& run);

  [[nodiscard]] std::vector<double> values() const;

  /// Whether the hinge loss was solved with none on its upper bound: then no larger C differs.
  [[nodiscard]] bool is_saturated() const;

 private:
  double c_ = 0;
  std::vector<BoxVariable> variables_;
  BoxQp solver_;
};

struct HalfFit {
  /// In the form of the mapped rows, and positive on the other class.
  Plane plane;
  BoxOutcome outcome{};
  bool raised_ridge = false;
};

/// What is common to every C. It is immutable, so threads may share it.
class Half {
 public:
  /// The rows and options must outlive it. `earlier` are unfinished planes.
  [[nodiscard]] static std::unique_ptr<Half> make(const HalfProblem& problem,
                                                  std::span<const Plane> earlier, Run& run);
  Half(const Half&) = delete;
  Half& operator=(const Half&) = delete;
  virtual ~Half() = default;

  [[nodiscard]] virtual HalfFit solve(double c, Multipliers& multipliers, Run& run) const = 0;

  [[nodiscard]] virtual double bytes() const = 0;

 protected:
  Half() = default;
};

[[nodiscard]] std::unique_ptr<Half> make_tall_half(const HalfProblem& problem,
                                                   std::span<const Plane> earlier, Run& run);
[[nodiscard]] std::unique_ptr<Half> make_wide_half(const HalfProblem& problem,
                                                   std::span<const Plane> earlier, Run& run);
[[nodiscard]] std::unique_ptr<Half> make_sparse_half(const HalfProblem& problem,
                                                     std::span<const Plane> earlier);

}  // namespace swarmsvm::twin

// Minimises a'Qa / 2 - target'a over lower <= a <= upper, with no equality constraint.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/run.hpp"
#include "solvers/conjugate_basis.hpp"
#include "swarmsvm/matrix.hpp"
#include "swarmsvm/termination.hpp"

namespace swarmsvm {

/// Q and the target, with the running sums from which the gradient follows. It starts at a = 0.
class BoxObjective {
 public:
  /// In multiplications.
  struct Costs {
    double gradient;
    double move;
    double entry;
  };

  BoxObjective() = default;
  BoxObjective(const BoxObjective&) = delete;
  BoxObjective& operator=(const BoxObjective&) = delete;
  virtual ~BoxObjective() = default;

  [[nodiscard]] virtual Costs costs() const = 0;
  /// Of variable j. `upcoming` is one that will soon be asked for.
  [[nodiscard]] virtual double gradient(Index j, Index upcoming) const = 0;
  virtual void move(Index j, double step) = 0;
  [[nodiscard]] virtual double entry(Index i, Index j) const = 0;
};

struct BoxVariable {
  double value;
  double lower;
  double upper;
  /// 1 / Q_jj, which may be huge but not infinite.
  double inverse_diagonal;

  [[nodiscard]] bool is_free() const { return value > lower && value < upper; }
};

struct BoxOutcome {
  Termination termination = Termination::converged;
  std::int64_t sweeps = 0;
};

/// Coordinate descent in shuffled order over the variables that may still move (Hsieh et al., ICML
/// 2008), and a Newton step on the free ones whenever the sweeps since the last have cost about as
/// much. One thread's workspace; nothing in it carries over into the next result.
class BoxQp {
 public:
  /// Starts from the variables' values, and ends when no projected gradient exceeds `tolerance`.
  /// With a negative `max_sweeps` it stops by itself if it stalls.
  BoxOutcome solve(BoxObjective& objective, std::span<BoxVariable> variables, double tolerance,
                   std::int64_t max_sweeps, Run& run);

 private:
  [[nodiscard]] double least_violation(double tolerance, double gap) const;
  void shuffle();
  [[nodiscard]] double sweep(double least, double shrink_margin, Run& run);
  [[nodiscard]] double newton_cost() const;
  void take_newton_step(Run& run);
  [[nodiscard]] bool factor_free_rows();
  void walk(Run& run);

  BoxObjective* objective_ = nullptr;
  std::span<BoxVariable> variables_;
  BoxObjective::Costs costs_{};
  std::vector<Index> active_;
  std::uint64_t random_ = 0;
  double work_ = 0;

  std::vector<Index> free_;
  std::vector<Index> members_;  ///< Positions in free_ of those that no bound has pinned.
  std::vector<double> gradients_;
  std::vector<double> proposal_;
  double ridge_ = 0;
  ConjugateBasis basis_;
};

}  // namespace swarmsvm

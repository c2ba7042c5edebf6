#include "solvers/linear_start.hpp"

#include <algorithm>
#include <cmath>

#include "data/eigen_views.hpp"
#include "data/rows.hpp"
#include "solvers/box_qp.hpp"

namespace swarmsvm {
namespace {

/// The dual without its constraint: s = sum(beta) costs bias * s + stiffness * s^2 / 2 instead. The
/// rows are centred through their products with the centre, so that sparse ones stay sparse.
class Relaxed final : public BoxObjective {
 public:
  Relaxed(const KernelBlock& kernel, std::span<const double> target)
      : x_(kernel.space().data()), points_(kernel.points()), target_(target) {
    const std::vector<double>& center = kernel.space().layout().center;
    for (const Index point : points_) {
      along_center_.push_back(dot(x_.row(point), center));
      stiffness_ += kernel.space().diagonal(point) / static_cast<double>(4 * points_.size());
    }
    center_square_ = as_array(center).square().sum();
    restart();
  }

  /// Moves the bias to where the last solution wanted it, and starts at beta = 0 again.
  void restart() {
    bias_ += stiffness_ * sum_;
    weights_.assign(x_.columns(), 0.0);
    sum_ = weights_along_center_ = 0;
  }

  [[nodiscard]] double stiffness() const { return stiffness_; }

  [[nodiscard]] Costs costs() const override {
    const double length = static_cast<double>(x_.values().size()) / static_cast<double>(x_.rows());
    const double unit = x_.is_sparse() ? 4 * length : length;
    return {unit, unit, x_.is_sparse() ? 8 * unit : unit};
  }

  [[nodiscard]] double gradient(Index j, Index upcoming) const override {
    prefetch(x_.row(points_[upcoming]));
    return dot(x_.row(points_[j]), weights_) - weights_along_center_ + bias_ - target_[j] +
           sum_ * (center_square_ - along_center_[j] + stiffness_);
  }

  void move(Index j, double step) override {
    add_scaled(x_.row(points_[j]), step, weights_);
    sum_ += step;
    weights_along_center_ += step * along_center_[j];
  }

  [[nodiscard]] double entry(Index i, Index j) const override {
    return dot(x_.row(points_[i]), x_.row(points_[j])) - along_center_[i] - along_center_[j] +
           center_square_ + stiffness_;
  }

 private:
  DataView x_;
  std::span<const Index> points_;
  std::span<const double> target_;
  std::vector<double> along_center_;
  double center_square_ = 0;
  double stiffness_ = 1e-100;
  double bias_ = 0;
  std::vector<double> weights_;
  double sum_ = 0;
  double weights_along_center_ = 0;
};

/// A step moves a multiplier by about 1 / k(x, x), so reaching its bound takes C k(x, x) sweeps.
/// With more than this, SMO's pairs and Newton steps are quicker.
bool is_worth_descent(const KernelBlock& kernel, const Dual& dual) {
  const auto rows = static_cast<double>(dual.size());
  // The descent reads the rows as they are, without a polynomial's gamma.
  const bool is_plain = kernel.space().is_linear() && kernel.space().layout().factor == 1;
  if (!is_plain || dual.size() <= kMaxDirectRows) return false;
  double sweeps = 0;
  for (std::size_t i = 0; i < dual.size(); ++i) {
    if (dual.beta[i] != 0) return false;
    sweeps += (dual.upper[i] - dual.lower[i]) * kernel.space().diagonal(kernel.points()[i]) / rows;
  }
  return sweeps < std::max(20.0, rows / 2000);
}

/// Takes what is left of the sum from the free multipliers, and if need be from any.
void restore_zero_sum(Dual& dual) {
  double excess = as_array(dual.beta).sum();
  for (const bool takes_any : {false, true}) {
    for (std::size_t i = 0; i < dual.size() && excess != 0; ++i) {
      if (!takes_any && !dual.is_free(i)) continue;
      const double wanted = dual.beta[i] - excess;
      dual.beta[i] = std::clamp(wanted, dual.lower[i], dual.upper[i]);
      excess = dual.beta[i] - wanted;
    }
  }
}

}  // namespace

void start_by_descent(const KernelBlock& kernel, DualProblem& problem, Run& run) {
  constexpr std::int64_t sweeps_per_stage = 60;
  Dual& dual = problem.dual;
  if (!is_worth_descent(kernel, dual)) return;
  Relaxed objective(kernel, problem.target);
  std::vector<BoxVariable> variables(dual.size());
  for (std::size_t i = 0; i < dual.size(); ++i) {
    const double diagonal = kernel.space().diagonal(kernel.points()[i]) + objective.stiffness();
    variables[i] = {0, dual.lower[i], dual.upper[i], 1 / diagonal};
  }
  BoxQp solver;
  for (const double tolerance : {1.0, 0.1}) {
    solver.solve(objective, variables, tolerance, sweeps_per_stage, run);
    objective.restart();
  }
  std::ranges::transform(variables, dual.beta.begin(), &BoxVariable::value);
  if (!as_array(dual.beta).allFinite()) return problem.start_at_zero();
  restore_zero_sum(dual);
  problem.precision.reset();
}

}  // namespace swarmsvm

#include "solvers/linear_start.hpp"

#include <algorithm>
#include <cmath>

#include "data/eigen_views.hpp"
#include "data/rows.hpp"
#include "solvers/box_qp.hpp"

namespace swarmsvm {
namespace {

/// The dual without its constraint: s = sum(beta) costs stiffness * s^2 / 2 instead. The
/// rows are centred through their products with the centre, so that sparse ones stay sparse.
class Relaxed final : public BoxObjective {
 public:
  Relaxed(const KernelBlock& kernel, std::span<const double> target)
      : x_(kernel.space().data()), weights_(x_.columns()) {
    const std::vector<double>& center = kernel.space().layout().center;
    terms_.reserve(target.size());
    for (const Index point : kernel.points()) {
      terms_.push_back({x_.row(point), dot(x_.row(point), center), target[terms_.size()]});
      stiffness_ += kernel.space().diagonal(point) / static_cast<double>(4 * target.size());
    }
    center_square_ = as_array(center).square().sum();
  }

  [[nodiscard]] double stiffness() const { return stiffness_; }

  [[nodiscard]] Costs costs() const override {
    const double length = static_cast<double>(x_.values().size()) / static_cast<double>(x_.rows());
    const double unit = x_.is_sparse() ? 4 * length : length;
    return {unit, unit, x_.is_sparse() ? 8 * unit : unit};
  }

  [[nodiscard]] double gradient(Index j, Index upcoming) const override {
    prefetch(terms_[upcoming].row);
    const auto& [row, along_center, target] = terms_[j];
    return dot(row, weights_) - weights_along_center_ - target +
           sum_ * (center_square_ - along_center + stiffness_);
  }

  void move(Index j, double step) override {
    add_scaled(terms_[j].row, step, weights_);
    sum_ += step;
    weights_along_center_ += step * terms_[j].along_center;
  }

  [[nodiscard]] double entry(Index i, Index j) const override {
    return dot(terms_[i].row, terms_[j].row) - terms_[i].along_center - terms_[j].along_center +
           center_square_ + stiffness_;
  }

 private:
  /// All that a visit reads, in one place.
  struct Term {
    DataView::Row row;
    double along_center;
    double target;
  };

  DataView x_;
  std::vector<double> weights_;
  std::vector<Term> terms_;
  double center_square_ = 0;
  double stiffness_ = 1e-100;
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
  // These sort most rows to their bounds. SMO finishes sooner than more sweeps would.
  constexpr std::int64_t sweeps = 15;
  Dual& dual = problem.dual;
  if (!is_worth_descent(kernel, dual)) return;
  Relaxed objective(kernel, problem.target);
  std::vector<BoxVariable> variables(dual.size());
  for (std::size_t i = 0; i < dual.size(); ++i) {
    const double diagonal = kernel.space().diagonal(kernel.points()[i]) + objective.stiffness();
    variables[i] = {0, dual.lower[i], dual.upper[i], 1 / diagonal};
  }
  BoxQp().solve(objective, variables, 0.1, sweeps, run);
  std::ranges::transform(variables, dual.beta.begin(), &BoxVariable::value);
  if (!as_array(dual.beta).allFinite()) return problem.start_at_zero();
  restore_zero_sum(dual);
  problem.precision.reset();
}

}  // namespace swarmsvm

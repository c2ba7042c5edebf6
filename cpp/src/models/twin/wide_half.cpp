// A half with few rows. With PP' + ridge I = LL' and Y = RP' L^-T, the dual's matrix is
// Q = (RR' - YY') / ridge, and u = (R'a - P' L^-T Y'a) / ridge.
#include <algorithm>
#include <cmath>
#include <limits>

#include "data/eigen_views.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "models/twin/row_terms.hpp"

namespace swarmsvm::twin {
namespace {

using linalg::Block;
using linalg::Matrix;

/// Q itself, with the whole gradient kept up to date.
class Explicit final : public BoxObjective {
 public:
  explicit Explicit(const Block& q) : q_(q), gradient_(compute::padded(q.rows), -1.0) {}

  [[nodiscard]] Costs costs() const override { return {1, static_cast<double>(q_.rows), 15}; }

  [[nodiscard]] double gradient(Index j, Index /*upcoming*/) const override { return gradient_[j]; }

  void move(Index j, double step) override {
    add_scaled_(step, &q_(j, 0), gradient_.data(), q_.columns);
  }

  [[nodiscard]] double entry(Index i, Index j) const override { return q_(i, j); }

 private:
  decltype(compute::Algebra::add_scaled) add_scaled_ = compute::table().algebra.add_scaled;
  Block q_;
  std::vector<double> gradient_;
};

class WideHalf final : public Half {
 public:
  WideHalf(const HalfProblem& problem, std::span<const Plane> earlier, Run& run)
      : problem_(problem), terms_(problem, earlier) {
    if (terms_.vanishes()) return;
    const auto& [rows, own, other, ridge, options] = problem;
    double largest = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) largest = std::max(largest, rows.gram()(i, i));
    rounding_ = std::numeric_limits<double>::epsilon() * (largest + 1);
    const auto fill = [&](const Block& out) {
      copy_products(out, problem.own, problem.own, 1, run);
      for (std::size_t i = 0; i < out.rows; ++i)
        out(i, i) += problem.ridge / problem.costs(problem.own)[i];
    };
    cholesky_.assign(own.count, fill, run);
    {
      const Matrix between(other.count, own.count);
      copy_products(between, other, own, 1, run);
      y_.resize(other.count, own.count);
      cholesky_.whiten(y_, between, run);
    }
    q_.resize(other.count, other.count);
    copy_products(q_, other, other, 1 / ridge, run);
    multiply(q_, y_, y_,
             {.transposes_right = true, .is_symmetric = true, .adds = true, .factor = -1 / ridge},
             run);
    mirror_lower(q_, run);
    // Q's own rounding errors must not make it indefinite.
    for (std::size_t j = 0; j < q_.rows; ++j)
      diagonal_.push_back(q_(j, j) += 8 * rounding_ / ridge);
  }

  [[nodiscard]] HalfFit solve(double c, Multipliers& multipliers, Run& run) const override {
    std::vector<double> weights(problem_.rows.size());
    if (terms_.vanishes()) return {{weights}};
    HalfFit fit{{}, {Termination::converged, 1}, cholesky_.was_raised()};
    std::vector<double> a;
    if (problem_.options.loss == TwinLoss::hinge) {
      Explicit objective(q_);
      fit.outcome = multipliers.solve(objective, diagonal_, problem_, c, run);
      a = multipliers.values();
    } else {
      a = solve_squared(c, fit, run);
    }
    const auto part = [&](RowRange range) {
      return as_array(std::span(weights).subspan(range.first, range.count));
    };
    part(problem_.other) = as_array(a) / problem_.ridge;
    part(problem_.own) = as_array(cholesky_.unwhiten(transposed_times(y_, a))) / -problem_.ridge;
    const double error = rounding_ * std::sqrt(as_array(weights).square().sum());
    if (error > problem_.options.tolerance) fit.outcome.termination = Termination::stalled;
    fit.plane = terms_.plane_of(std::move(weights));
    return fit;
  }

  [[nodiscard]] double bytes() const override {
    return cholesky_.bytes() + y_.bytes() + q_.bytes();
  }

 private:
  /// Between the rows of two ranges; within one, only the lower triangle.
  void copy_products(const Block& out, RowRange rows, RowRange columns, double factor,
                     Run& run) const {
    constexpr std::size_t band = 128;
    run.brief_for(
        (out.rows + band - 1) / band, run.threads(), [&](std::size_t item, std::size_t /*worker*/) {
          for (std::size_t r = item * band; r < std::min((item + 1) * band, out.rows); ++r) {
            const std::size_t count = rows.first == columns.first ? r + 1 : columns.count;
            const auto within = [&](std::span<const double> all) {
              return as_array(all.subspan(columns.first, count));
            };
            auto row = as_array(out.row(r).first(count));
            row = factor * within(problem_.rows.gram().row(rows.first + r));
            for (const auto& [left, right] : terms_.terms()) {
              row += factor * left[rows.first + r] * within(right);
            }
            std::ranges::fill(out.row(r).subspan(count), 0.0);
          }
        });
  }

  /// (Q + diag(1 / (C * costs))) a = 1.
  [[nodiscard]] std::vector<double> solve_squared(double c, HalfFit& fit, Run& run) const {
    const auto fill = [&](const Block& out) {
      for (std::size_t j = 0; j < q_.rows; ++j) {
        std::ranges::copy(q_.row(j), out.row(j).begin());
        out(j, j) += 1 / (c * problem_.costs(problem_.other)[j]);
      }
    };
    linalg::Cholesky system;
    system.assign(q_.rows, fill, run);
    fit.raised_ridge = fit.raised_ridge || system.was_raised();
    return system.solve(std::vector<double>(q_.rows, 1.0));
  }

  HalfProblem problem_;
  RowTerms terms_;
  double rounding_ = 0;  ///< Of a product of two rows.
  linalg::Cholesky cholesky_;
  Matrix y_;
  Matrix q_;
  std::vector<double> diagonal_;
};

}  // namespace

std::unique_ptr<Half> make_wide_half(const HalfProblem& problem, std::span<const Plane> earlier,
                                     Run& run) {
  return std::make_unique<WideHalf>(problem, earlier, run);
}

}  // namespace swarmsvm::twin

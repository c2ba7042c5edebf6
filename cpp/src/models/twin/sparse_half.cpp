// A half with too many rows and features to factor. The own rows join the dual as multipliers
// without bounds, and u = the sum of a_j * row j / ridge, over both classes.
#include <algorithm>
#include <limits>

#include "data/rows.hpp"
#include "models/twin/row_terms.hpp"

namespace swarmsvm::twin {
namespace {

/// The other class's rows come first. A squared loss, as the own rows have, adds to the diagonal.
class Joint final : public BoxObjective {
 public:
  Joint(const HalfProblem& problem, const RowTerms& terms, double c)
      : problem_(problem),
        terms_(terms.terms()),
        weights_(problem.rows.features()),
        term_sums_(terms_.size()),
        values_(problem.rows.size()),
        shifts_(values_.size()) {
    const bool is_hinge = problem.options.loss == TwinLoss::hinge;
    for (Index j = 0; j < values_.size(); ++j) {
      const bool is_other = j < problem.other.count;
      const double cost = problem.rows.costs()[row_of(j)] * (is_other ? c : 1);
      shifts_[j] = is_other && is_hinge ? 0 : 1 / cost;
      mean_length_ += static_cast<double>(problem.rows.data_row(j).values.size()) /
                      static_cast<double>(values_.size());
    }
  }

  [[nodiscard]] std::size_t row_of(Index j) const {
    return j < problem_.other.count ? problem_.other.first + j
                                    : problem_.own.first + j - problem_.other.count;
  }

  /// Nearly all multipliers are free, and too many for a Newton step.
  [[nodiscard]] Costs costs() const override {
    return {4 * mean_length_, 4 * mean_length_, std::numeric_limits<double>::infinity()};
  }

  [[nodiscard]] double gradient(Index j, Index upcoming) const override {
    prefetch(problem_.rows.data_row(row_of(upcoming)));
    const std::size_t i = row_of(j);
    double value = dot(problem_.rows.data_row(i), weights_);
    for (std::size_t k = 0; k < terms_.size(); ++k) value += terms_[k].left[i] * term_sums_[k];
    return value + shifts_[j] * values_[j] - (j < problem_.other.count ? 1 : 0);
  }

  void move(Index j, double step) override {
    values_[j] += step;
    step /= problem_.ridge;
    const std::size_t i = row_of(j);
    add_scaled(problem_.rows.data_row(i), step, weights_);
    for (std::size_t k = 0; k < terms_.size(); ++k) term_sums_[k] += step * terms_[k].right[i];
  }

  [[nodiscard]] double entry(Index i, Index j) const override {
    double product = dot(problem_.rows.data_row(row_of(i)), problem_.rows.data_row(row_of(j)));
    for (const auto& [left, right] : terms_) product += left[row_of(i)] * right[row_of(j)];
    return product / problem_.ridge + (i == j ? shifts_[j] : 0);
  }

 private:
  const HalfProblem& problem_;
  std::span<const RowTerms::Term> terms_;
  std::vector<double> weights_;
  std::vector<double> term_sums_;
  std::vector<double> values_;
  std::vector<double> shifts_;
  double mean_length_ = 0;
};

class SparseHalf final : public Half {
 public:
  SparseHalf(const HalfProblem& problem, std::span<const Plane> earlier)
      : problem_(problem), terms_(problem, earlier) {}

  [[nodiscard]] HalfFit solve(double c, Multipliers& multipliers, Run& run) const override {
    std::vector<double> weights(problem_.rows.size());
    if (terms_.vanishes()) return {{weights}};
    Joint objective(problem_, terms_, c);
    std::vector<double> diagonal(weights.size());
    for (Index j = 0; j < diagonal.size(); ++j) diagonal[j] = objective.entry(j, j);
    const BoxOutcome outcome = multipliers.solve(objective, diagonal, problem_, c, run);
    const std::vector<double> a = multipliers.values();
    for (Index j = 0; j < a.size(); ++j) weights[objective.row_of(j)] = a[j] / problem_.ridge;
    return {terms_.plane_of(std::move(weights)), outcome};
  }

  [[nodiscard]] double bytes() const override { return 0; }

 private:
  HalfProblem problem_;
  RowTerms terms_;
};

}  // namespace

std::unique_ptr<Half> make_sparse_half(const HalfProblem& problem, std::span<const Plane> earlier) {
  return std::make_unique<SparseHalf>(problem, earlier);
}

}  // namespace swarmsvm::twin

#include "models/twin/row_terms.hpp"

#include <cmath>

#include "data/eigen_views.hpp"

namespace swarmsvm::twin {
namespace {

double inner(std::span<const double> a, std::span<const double> b) {
  return (as_array(a) * as_array(b)).sum();
}

std::vector<double> negated(std::vector<double> values) {
  as_array(values) *= -1;
  return values;
}

}  // namespace

RowTerms::RowTerms(const HalfProblem& problem, std::span<const Plane> earlier)
    : problem_(problem), earlier_(earlier.begin(), earlier.end()) {
  const MappedRows& rows = problem.rows;
  const std::vector<double> ones(rows.size(), 1.0);
  if (problem.has_bias()) {
    terms_.push_back({ones, ones});
    return;
  }
  own_shares_ = shares_of(problem.own);
  std::vector<double> difference = shares_of(problem.other);
  as_array(difference) -= as_array(own_shares_);
  const std::vector<double> products = rows.products_with(difference);
  double distance = inner(difference, products);  // Between the means, squared.
  for (const auto& [weights, bias, length] : earlier) {
    std::vector<double> along = rows.products_with(weights);
    as_array(along) = (as_array(along) + bias) / length;
    distance -= std::pow(inner(difference, along), 2);
    terms_.push_back({negated(along), along});
  }
  // (x - m)'(z - m) = x'z + (m'm - z'm) - x'm.
  products_with_mean_ = rows.products_with(own_shares_);
  const double mean_square = inner(own_shares_, products_with_mean_);
  terms_.push_back({ones, negated(products_with_mean_)});
  as_array(terms_.back().right) += mean_square;
  terms_.push_back({negated(products_with_mean_), ones});
  vanishes_ = distance <= 1e-15 * as_array(products_with_mean_).abs().maxCoeff() +
                              1e-13 * as_array(products).abs().maxCoeff();
}

std::vector<double> RowTerms::shares_of(RowRange range) const {
  std::vector<double> shares(problem_.rows.size());
  const auto costs = as_array(problem_.costs(range));
  as_array(std::span(shares).subspan(range.first, range.count)) = costs / costs.sum();
  return shares;
}

Plane RowTerms::plane_of(std::vector<double> weights) const {
  const double sum = as_array(weights).sum();
  Plane plane{weights, sum};
  if (!problem_.has_bias()) {
    as_array(plane.weights) -= sum * as_array(own_shares_);
    for (std::size_t k = 0; k < earlier_.size(); ++k) {
      as_array(plane.weights) -=
          inner(weights, terms_[k].right) / earlier_[k].length * as_array(earlier_[k].weights);
    }
    plane.bias = -inner(plane.weights, products_with_mean_);
  }
  if (problem_.needs_lengths()) {
    plane.length =
        std::sqrt(std::abs(inner(plane.weights, problem_.rows.products_with(plane.weights))));
  } else {
    plane.length = 1;
  }
  return plane;
}

}  // namespace swarmsvm::twin

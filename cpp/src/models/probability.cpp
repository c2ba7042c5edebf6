#include "models/probability.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

#include "data/eigen_views.hpp"

namespace swarmsvm {

double Sigmoid::operator()(double value) const {
  return 1 / (1 + std::exp(slope * value + offset));
}

Sigmoid fit_sigmoid(std::span<const double> values, std::span<const double> weights,
                    std::size_t positives) {
  const auto rows = static_cast<Eigen::Index>(values.size());
  const auto head = static_cast<Eigen::Index>(positives);
  const Eigen::ArrayXd w = as_array(weights) / as_array(weights).mean();
  const double positive_weight = w.head(head).sum();
  const double negative_weight = w.tail(rows - head).sum();
  // Targets short of 0 and 1 keep the slope finite on separable data.
  Eigen::ArrayXd target = Eigen::ArrayXd::Constant(rows, 1 / (negative_weight + 2));
  target.head(head) = (positive_weight + 1) / (positive_weight + 2);
  const double mean = as_array(values).mean();
  const double spread = std::max(std::sqrt((as_array(values) - mean).square().mean()), 1e-12);
  const Eigen::ArrayXd v = (as_array(values) - mean) / spread;

  const auto loss = [&](Sigmoid s) {
    const Eigen::ArrayXd z = s.slope * v + s.offset;
    return (w * (z.max(0.0) + (-z.abs()).exp().log1p() - (1 - target) * z)).sum();
  };
  const Sigmoid prior{.slope = 0,
                      .offset = std::log((negative_weight + 1) / (positive_weight + 1))};
  Sigmoid fit = prior;
  double current = loss(fit);
  for (int iteration = 0; iteration < 100; ++iteration) {
    const Eigen::ArrayXd p = 1 / (1 + (fit.slope * v + fit.offset).min(700.0).exp());
    const Eigen::ArrayXd residual = w * (target - p);
    const Eigen::ArrayXd curvature = w * p * (1 - p);
    const double g1 = (residual * v).sum();
    const double g2 = residual.sum();
    const double h11 = (curvature * v.square()).sum() + 1e-12;
    const double h12 = (curvature * v).sum();
    const double h22 = curvature.sum() + 1e-12;
    const double determinant = h11 * h22 - h12 * h12;
    Sigmoid step{(h12 * g2 - h22 * g1) / determinant, (h12 * g1 - h11 * g2) / determinant};
    if (!(-(g1 * step.slope + g2 * step.offset) > 1e-10 * current)) break;
    for (int halving = 0; halving < 40; ++halving, step = {step.slope / 2, step.offset / 2}) {
      const Sigmoid next{fit.slope + step.slope, fit.offset + step.offset};
      if (const double value = loss(next); value < current) {
        fit = next;
        current = value;
        break;
      }
    }
  }
  // Values that run against the labels are noise: keep the prior, and the order of the values.
  constexpr double flattest = -1e-6;
  if (fit.slope > flattest) fit = {flattest, prior.offset};
  return {fit.slope / spread, fit.offset - fit.slope * mean / spread};
}

void couple_pairs(std::span<const double> pairwise, std::span<double> probabilities) {
  const std::size_t k = probabilities.size();
  constexpr double least = 1e-7;
  if (k == 2) {
    probabilities[0] = std::clamp(pairwise[0], 1e-15, 1 - 1e-15);
    probabilities[1] = 1 - probabilities[0];
    return;
  }
  // Minimises p'Qp = the sum over pairs of (r_ba p_a - r_ab p_b)^2 under sum(p) = 1. Adding 1 to
  // every entry changes nothing there and makes Q positive definite; then p is Q^-1 1, rescaled.
  std::vector<double> q(k * k, 1.0);
  std::size_t pair = 0;
  for (std::size_t a = 0; a < k; ++a) {
    for (std::size_t b = a + 1; b < k; ++b) {
      const double r = std::clamp(pairwise[pair++], least, 1 - least);
      q[a * k + a] += (1 - r) * (1 - r);
      q[b * k + b] += r * r;
      q[a * k + b] -= r * (1 - r);
    }
  }
  const auto side = static_cast<Eigen::Index>(k);
  auto p = as_array(probabilities);
  p.matrix() =
      Eigen::Map<Eigen::MatrixXd>(q.data(), side, side).llt().solve(Eigen::VectorXd::Ones(side));
  p = p.max(1e-15);
  p /= p.sum();
}

}  // namespace swarmsvm

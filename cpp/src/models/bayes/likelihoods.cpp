#include "models/bayes/likelihoods.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "data/eigen_views.hpp"
#include "models/bayes/counts.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {
namespace {

/// Keeps sums of terms finite, however far a value lies from every class.
constexpr double kLeastTerm = -1e250;

}  // namespace

Likelihoods::Likelihoods(const NaiveBayesCounts& counts, Smoothing smoothing)
    : has_gaussians_(counts.categorical.size() < counts.features),
      categorical_(counts.categorical),
      code_starts_(counts.code_starts),
      code_terms_(counts.code_totals.size()) {
  require_between("alpha", smoothing.alpha, 0, 1e100);
  require_between("var_smoothing", smoothing.variance, 0, 1e100);
  const auto totals = as_array(counts.class_totals);
  require(totals.sum() > 0, "Every row has zero weight: sample_weight must leave one.");
  log_priors_ = (totals / totals.sum()).unaryExpr([](double share) { return std::log(share); });
  means_ = slopes_ = peaks_.setZero(static_cast<Eigen::Index>(counts.features), totals.size());
  std::size_t position = 0;
  for (Index f = 0; f < counts.features; ++f) {
    if (position < categorical_.size() && categorical_[position] == f) {
      fit_categorical(counts, position++, std::max(smoothing.alpha, 1e-100));
    } else {
      fit_gaussian(counts, f, std::max(smoothing.variance, 1e-30));
    }
  }
}

/// A constant column adds nothing, and a class without a value takes the moments of all classes.
void Likelihoods::fit_gaussian(const NaiveBayesCounts& counts, Eigen::Index feature,
                               double smoothing) {
  const auto of_class = [&](Eigen::Index c) {
    return moments_at(counts, static_cast<std::size_t>(c * peaks_.rows() + feature));
  };
  Moments pooled;
  for (Eigen::Index c = 0; c < peaks_.cols(); ++c) pooled.add(of_class(c));
  const double variance = pooled.squares / pooled.total;
  if (!(std::sqrt(variance) > 1e-15 * std::abs(pooled.mean) + 1e-130)) return;
  for (Eigen::Index c = 0; c < peaks_.cols(); ++c) {
    const Moments own = of_class(c).total > 0 ? of_class(c) : pooled;
    const double doubled = 2 * (own.squares / own.total + smoothing * variance);
    means_(feature, c) = own.mean;
    slopes_(feature, c) = 1 / std::sqrt(doubled);
    peaks_(feature, c) = -std::log(std::numbers::pi * doubled) / 2;
  }
}

/// p = (count + alpha) / (the class's count + alpha * the codes that were seen).
void Likelihoods::fit_categorical(const NaiveBayesCounts& counts, std::size_t position,
                                  double alpha) {
  const std::size_t first = code_starts_[position] * counts.classes();
  const auto codes = static_cast<Eigen::Index>(code_starts_[position + 1] - code_starts_[position]);
  const Eigen::Map<const Eigen::ArrayXXd> totals(counts.code_totals.data() + first, peaks_.cols(),
                                                 codes);
  Eigen::Map<Eigen::ArrayXXd> terms(code_terms_.data() + first, peaks_.cols(), codes);
  const auto seen = static_cast<double>((totals.colwise().sum() > 0).count());
  const Eigen::ArrayXd denominators = totals.rowwise().sum() + alpha * seen;
  for (Eigen::Index code = 0; code < codes; ++code) {
    if (totals.col(code).sum() == 0) continue;
    // By the same scalar function for every class, so that equal counts tie exactly.
    terms.col(code) =
        ((totals.col(code) + alpha) / denominators).unaryExpr([](double p) { return std::log(p); });
  }
}

const double* Likelihoods::terms_of_code(std::span<const double> row, std::size_t j) const {
  const double code = row[categorical_[j]];
  const bool is_listed = code >= 0 &&
                         code < static_cast<double>(code_starts_[j + 1] - code_starts_[j]) &&
                         code == static_cast<Index>(code);
  return is_listed ? &code_terms_[(code_starts_[j] + static_cast<Index>(code)) *
                                  static_cast<std::size_t>(peaks_.cols())]
                   : nullptr;
}

double Likelihoods::gaussian_term(double value, Eigen::Index feature, Eigen::Index label) const {
  if (std::isnan(value)) return 0;
  require(std::isfinite(value), "Input X contains infinity or a value too large for float64.");
  const double distance = slopes_(feature, label) * (value - means_(feature, label));
  return std::max(peaks_(feature, label) - distance * distance, kLeastTerm);
}

void Likelihoods::terms(std::span<const double> row, Eigen::ArrayXXd& out) const {
  out.setZero(peaks_.rows(), peaks_.cols());
  for (Eigen::Index c = 0; c < out.cols() && has_gaussians_; ++c) {
    for (Eigen::Index f = 0; f < out.rows(); ++f) out(f, c) = gaussian_term(as_array(row)[f], f, c);
  }
  for (std::size_t j = 0; j < categorical_.size(); ++j) {
    if (const double* const own = terms_of_code(row, j))
      std::copy_n(own, out.cols(), out.row(categorical_[j]).begin());
  }
}

void Likelihoods::scores(std::span<const double> row, std::span<const double> weights,
                         std::span<double> out) const {
  const auto x = as_array(row);
  const auto w = as_array(weights);
  auto sums = as_array(out);
  sums = log_priors_;
  for (Eigen::Index c = 0; c < sums.size() && has_gaussians_; ++c) {
    double sum = (w * (peaks_.col(c) - (slopes_.col(c) * (x - means_.col(c))).square())).sum();
    if (!(sum > kLeastTerm)) {  // The row has a gap, or a value out of all range.
      sum = 0;
      for (Eigen::Index f = 0; f < x.size(); ++f) sum += w[f] * gaussian_term(x[f], f, c);
    }
    sums[c] += sum;
  }
  for (std::size_t j = 0; j < categorical_.size(); ++j) {
    const double weight = weights[categorical_[j]];
    const double* const own = weight > 0 ? terms_of_code(row, j) : nullptr;
    for (std::size_t c = 0; own != nullptr && c < out.size(); ++c) out[c] += weight * own[c];
  }
}

Index best_class(std::span<const double> scores) {
  return static_cast<Index>(std::ranges::max_element(scores) - scores.begin());
}

void normalize_scores(std::span<double> scores) {
  const Index best = best_class(scores);
  as_array(scores) -= double{scores[best]};
  double others = 0;
  for (std::size_t c = 0; c < scores.size(); ++c) others += c == best ? 0 : std::exp(scores[c]);
  as_array(scores) -= std::log1p(others);
}

}  // namespace swarmsvm

// log p(x_j | class), from counts.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <span>
#include <vector>

#include "swarmsvm/naive_bayes.hpp"

namespace swarmsvm {

class Likelihoods {
 public:
  Likelihoods(const NaiveBayesCounts& counts, Smoothing smoothing);

  /// Minus infinity for a class without rows.
  [[nodiscard]] const Eigen::ArrayXd& log_priors() const { return log_priors_; }

  /// Each feature's own term: features by classes.
  void terms(std::span<const double> row, Eigen::ArrayXXd& out) const;

  /// The score of each class.
  void scores(std::span<const double> row, std::span<const double> weights,
              std::span<double> out) const;

 private:
  void fit_gaussian(const NaiveBayesCounts& counts, Eigen::Index feature, double smoothing);
  void fit_categorical(const NaiveBayesCounts& counts, std::size_t position, double alpha);

  /// The terms of each class for the j-th categorical column, or null if the value adds nothing.
  [[nodiscard]] const double* terms_of_code(std::span<const double> row, std::size_t j) const;
  [[nodiscard]] double gaussian_term(double value, Eigen::Index feature, Eigen::Index label) const;

  Eigen::ArrayXd log_priors_;
  /// Features by classes. A Gaussian term is peak - (slope * (x - mean))^2; other columns have
  /// zeros.
  Eigen::ArrayXXd peaks_;
  Eigen::ArrayXXd slopes_;
  Eigen::ArrayXXd means_;
  bool has_gaussians_;
  std::vector<Index> categorical_;
  std::vector<std::size_t> code_starts_;
  std::vector<double> code_terms_;
};

/// The first of the largest.
[[nodiscard]] Index best_class(std::span<const double> scores);

/// Turns scores into log probabilities.
void normalize_scores(std::span<double> scores);

}  // namespace swarmsvm

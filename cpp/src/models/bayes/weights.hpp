// The feature weights of naive Bayes.
#pragma once

#include <span>
#include <vector>

#include "models/bayes/counts.hpp"
#include "models/bayes/likelihoods.hpp"

namespace swarmsvm {

/// The rows that have any weight.
[[nodiscard]] std::vector<Index> weighted_rows(const BayesData& data, std::vector<Index> rows);

void check_feature_weights(std::span<const double> weights, std::size_t features);

/// Finds the weights for any subset of the features, on one set of training rows.
class FeatureWeigher {
 public:
  /// Keeps references to `data` and `options`. `model` is fitted on `rows`.
  FeatureWeigher(const BayesData& data, std::vector<Index> rows, const Likelihoods& model,
                 const NaiveBayesOptions& options, Run& run);

  /// A weight for every feature, which is 0 for those not listed.
  [[nodiscard]] std::vector<double> weights_for(std::span<const Index> columns, Run& run) const;

 private:
  const BayesData* data_;
  const NaiveBayesOptions* options_;
  std::vector<Index> rows_;
  /// The weights before any rescaling, unless they are searched.
  std::vector<double> fixed_;
};

}  // namespace swarmsvm

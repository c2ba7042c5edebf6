#include "swarmsvm/naive_bayes.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>
#include <vector>

namespace swarmsvm {
namespace {

NaiveBayesModel fit_codes(const std::vector<double>& codes) {
  NaiveBayesOptions options;
  options.categorical = {0};
  options.weighting = Weighting::uniform;
  return fit_naive_bayes({codes.data(), 4, 1}, std::vector<Index>{0, 0, 0, 1}, 2, options);
}

TEST(NaiveBayes, SeenCodesAreSmoothedAndOthersSkipped) {
  const std::vector<double> queries = {0, 1, 7, -1};
  const auto model = NaiveBayesModel::from_bytes(fit_codes({0, 0, 2, 2}).to_bytes());
  const auto found = model.log_probabilities({queries.data(), 4, 1});
  const double first = 3.0 / 4 * 3 / 5;
  EXPECT_NEAR(std::exp(found[0]), first / (first + 1.0 / 4 / 3), 1e-12);
  for (std::size_t row = 1; row < 4; ++row) EXPECT_NEAR(std::exp(found[2 * row]), 0.75, 1e-12);
}

TEST(NaiveBayes, ACodeMustBeWhole) {
  EXPECT_THROW((void)fit_codes({0, 0.5, 1, 1}), std::invalid_argument);
}

}  // namespace
}  // namespace swarmsvm

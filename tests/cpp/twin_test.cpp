#include "swarmsvm/twin.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "swarmsvm/search.hpp"

namespace swarmsvm {
namespace {

class Twin : public testing::Test {
 protected:
  std::vector<double> values_ = {0, 0, 1, 2, 2, 1, 3, 4, 2, 0, 4, 1, 3, 3, 5, 2, 6, 1};
  MatrixView x_{values_.data(), 9, 2};
  std::vector<Index> labels_ = {1, 1, 1, 1, 0, 0, 0, 0, 0};
};

TEST_F(Twin, FindsTheKnownPlanesAndStoresThem) {
  TwinOptions options;
  options.kernel.type = KernelType::linear;
  const TwinModel model = TwinModel::from_bytes(fit_twin(x_, labels_, options).to_bytes());
  EXPECT_NEAR(model.linear_weights(0)[0], -0.563843, 1e-6);
  EXPECT_NEAR(model.linear_weights(1)[1], 0.183647, 1e-6);
  EXPECT_NEAR(model.solution().biases[0], 0.127686, 1e-6);
}

TEST_F(Twin, RefusesPartsThatDoNotFit) {
  TwinSolution solution = fit_twin(x_, labels_).solution();
  solution.weights.indices.back() = 9;
  EXPECT_THROW(TwinModel{solution}, std::invalid_argument);
}

TEST_F(Twin, ASearchScoresAsAFitDoes) {
  const std::vector<Index> rows = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  const SearchData data{.x = x_, .labels = labels_, .folds = {{rows, rows}}};
  const TwinSearch model{.axes = {{TwinParameter::c1}}};
  const SearchOptions options{.coordinates = {{0.001, 10, true}}, .method = GridSearch{3}};
  for (const Trial& trial : search_twin(data, model, options).trials) {
    const auto predicted = fit_twin(x_, labels_, model.options_at(trial.values)).predict(x_);
    double hits = 0;
    for (const Index row : rows) hits += predicted[row] == labels_[row] ? 1 : 0;
    EXPECT_DOUBLE_EQ(trial.mean_score, hits / 9);
  }
}

}  // namespace
}  // namespace swarmsvm

#include "swarmsvm/search.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "samples.hpp"

namespace swarmsvm {
namespace {

class Searching : public testing::Test {
 protected:
  Searching() {
    data_.x = circle_.x();
    data_.labels = circle_.labels;
    data_.folds = stratified_folds(circle_.labels, 3);
    model_.axes = {{SvmParameter::c}, {SvmParameter::gamma}};
    options_.coordinates = {{0.1, 1000, true}, {0.01, 10, true}};
    options_.budget.max_evaluations = 200;
  }

  [[nodiscard]] SearchResult run(int threads = 0) const {
    return search_svm(data_, model_, options_, {threads, {}});
  }

  /// By a separate fit, in which the test rows have no weight.
  [[nodiscard]] double accuracy(const Fold& fold, const SvmOptions& options) const {
    std::vector<double> weights(data_.x.rows());
    for (const Index i : fold.train) weights[i] = 1;
    const auto labels = fit_svc(data_.x, data_.labels, options, weights).predict(data_.x);
    const auto hits =
        std::ranges::count_if(fold.test, [&](Index i) { return labels[i] == data_.labels[i]; });
    return static_cast<double>(hits) / static_cast<double>(fold.test.size());
  }

  samples::Circle circle_{300, 6};
  SearchData data_;
  SvmSearch model_;
  SearchOptions options_;
};

TEST_F(Searching, FoldsHoldOutEachRowOnceAndShareEachClass) {
  std::vector<int> times_held_out(data_.x.rows());
  const auto positives = static_cast<double>(std::ranges::count(data_.labels, 1));
  for (const auto& [train, test] : data_.folds) {
    for (const Index i : test) ++times_held_out[i];
    const auto own = std::ranges::count(test, 1, [&](Index i) { return data_.labels[i]; });
    EXPECT_NEAR(static_cast<double>(own), positives / 3, 1);
    EXPECT_EQ(train.size() + test.size(), data_.x.rows());
  }
  EXPECT_EQ(times_held_out, std::vector<int>(data_.x.rows(), 1));
}

TEST_F(Searching, ScoresAreThoseOfSeparateFits) {
  options_.method = GridSearch{3};
  const SearchResult result = run();
  ASSERT_EQ(result.trials.size(), 9);
  for (const Trial& trial : result.trials) {
    for (std::size_t f = 0; f < data_.folds.size(); ++f) {
      EXPECT_NEAR(trial.folds[f].score, accuracy(data_.folds[f], model_.options_at(trial.values)),
                  0.011);
    }
  }
}

TEST_F(Searching, SelectionFindsTheColumnsThatMatter) {
  options_.selection = Selection::ranked;
  options_.feature_penalty = 0.01;
  const SearchResult result = run();
  EXPECT_EQ(result.trials[result.best_trial].support, (Mask{1, 1, 0, 0, 0, 0}));
}

TEST_F(Searching, NeitherThreadsNorAbandoningChangeThePath) {
  options_.selection = Selection::free;
  const SearchResult quick = run(3);
  options_.abandons = false;
  const SearchResult full = run(1);
  EXPECT_TRUE(std::ranges::any_of(quick.trials, &Trial::abandoned));
  EXPECT_EQ(quick.best_trial, full.best_trial);
  EXPECT_TRUE(std::ranges::equal(quick.trials, full.trials, {}, &Trial::values, &Trial::values));
}

}  // namespace
}  // namespace swarmsvm

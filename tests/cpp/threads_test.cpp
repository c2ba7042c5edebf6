// Every parallel loop, on problems large enough to use it. ThreadSanitizer also runs these.
#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "samples.hpp"
#include "swarmsvm/swarmsvm.hpp"

namespace swarmsvm {
namespace {

const Execution kSerial{.threads = 1};
const Execution kCrowded{.threads = 4};

std::vector<Index> four_classes(const samples::Circle& data) {
  std::vector<Index> labels = data.labels;
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] += data.x().row(i)[2] > 0 ? 2U : 0U;
  return labels;
}

void expect_same_model(MatrixView x, const auto& fit) {
  const Pipeline serial({fit(kSerial)});
  const Pipeline crowded({fit(kCrowded)});
  EXPECT_EQ(serial.to_bytes(), crowded.to_bytes());
  EXPECT_EQ(serial.scores(x, kSerial), crowded.scores(x, kCrowded));
}

TEST(Threads, ChangeNoSvm) {
  const samples::Circle large(3000, 6);
  expect_same_model(large.x(), [&](const Execution& e) {
    return fit_svc(large.x(), large.labels, {.c = 10}, {}, e);
  });
  const samples::Circle wide(400, 60);
  expect_same_model(wide.x(), [&](const Execution& e) {
    return fit_svc(wide.x(), four_classes(wide), {.probability = true}, {}, e);
  });
}

TEST(Threads, ChangeNoTwinLocalOrBayesModel) {
  const samples::Circle data(1500, 6);
  const std::vector<Index> labels = four_classes(data);
  expect_same_model(data.x(), [&](const Execution& e) {
    return fit_twin(data.x(), data.labels, {.basis_size = 200}, {}, e);
  });
  expect_same_model(data.x(), [&](const Execution& e) {
    return fit_falk(data.x(), labels, {.neighbors = 100}, {}, e);
  });
  expect_same_model(data.x(), [&](const Execution& e) {
    return fit_naive_bayes(data.x(), labels, 4, {.search = {.evaluations = 60}}, {}, e);
  });
}

TEST(Threads, ChangeNoSearch) {
  const samples::Circle circle(150, 4);
  const SearchData data{.x = circle.x(),
                        .labels = circle.labels,
                        .folds = stratified_folds(circle.labels, 3),
                        .preprocessing = {.numeric_steps = {Standardize{}}}};
  const std::vector<Search::Model> models = {
      SvmSearch{.axes = {{SvmParameter::c}}}, TwinSearch{.axes = {{TwinParameter::c1}}},
      FalkSearch{.base = {.neighbors = 40}, .axes = {{FalkParameter::c}}},
      NaiveBayesSearch{{.weighting = Weighting::uniform}}};
  for (const Search::Model& model : models) {
    SearchOptions options{.budget = {.max_evaluations = 30}, .selection = Selection::ranked};
    if (!std::holds_alternative<NaiveBayesSearch>(model)) options.coordinates = {{0.1, 10, true}};
    EXPECT_TRUE(std::ranges::equal(Search(data, model, options).run({}, kSerial).trials,
                                   Search(data, model, options).run({}, kCrowded).trials, {},
                                   &Trial::fitness, &Trial::fitness));
  }
}

TEST(Threads, ChangeNoPreprocessor) {
  const samples::Circle data(4000, 40);
  const Preprocessing plan{.numeric_steps = {ScaleByQuantiles{}}};
  EXPECT_EQ(Preprocessor::fit(data.x(), plan, {}, kSerial).transform(data.x(), kSerial),
            Preprocessor::fit(data.x(), plan, {}, kCrowded).transform(data.x(), kCrowded));
}

}  // namespace
}  // namespace swarmsvm

// Tunes an SVM, selects its features, scores it on new rows, and saves it:  tune MODEL
#include <cstddef>
#include <exception>
#include <iostream>
#include <random>
#include <swarmsvm/swarmsvm.hpp>
#include <vector>

namespace {

using namespace swarmsvm;

/// Points in five dimensions, labelled by whether their first two coordinates lie inside a circle.
struct Table {
  Table(std::size_t rows, unsigned seed) : values(5 * rows) {
    std::mt19937 generator(seed);
    for (double& value : values) value = std::uniform_real_distribution(-10.0, 10.0)(generator);
    for (std::size_t at = 0; at < values.size(); at += 5)
      labels.push_back(values[at] * values[at] + values[at + 1] * values[at + 1] < 60 ? 1 : 0);
  }

  [[nodiscard]] MatrixView x() const { return {values.data(), labels.size(), 5}; }

  std::vector<double> values;
  std::vector<Index> labels;
};

Pipeline tune(const Table& table) {
  const SearchData data{.x = table.x(),
                        .labels = table.labels,
                        .folds = stratified_folds(table.labels),
                        .preprocessing = {.numeric_steps = {Standardize{}}}};
  const SvmSearch svm{.axes = {{SvmParameter::c}, {SvmParameter::gamma}}};
  const SearchOptions options{.coordinates = {{.low = 0.1, .high = 1000, .is_log = true},
                                              {.low = 0.001, .high = 10, .is_log = true}},
                              .budget = {.max_evaluations = 120},
                              .selection = Selection::ranked,
                              .feature_penalty = 0.01};
  const SearchResult result = search_svm(data, svm, options);
  const Trial& best = result.trials[result.best_trial];

  const Preprocessor scaler =
      Preprocessor::fit(table.x(), data.preprocessing).keeping(best.support);
  const StoredRows scaled = scaler.transform_rows(data.x);
  const SvmModel model =
      fit_svc(scaled.view(scaler.outputs().size()), table.labels, svm.options_at(best.values));
  return Pipeline({.model = model,
                   .steps = {scaler},
                   .columns = {.names = {"a", "b", "c", "d", "e"}},
                   .labels = {"outside", "inside"}});
}

}  // namespace

int main(int count, char** arguments) try {
  const char* path = count > 1 ? arguments[1] : "circle.ssvm";
  save(tune(Table(500, 1)), path);

  const Pipeline model = load(path);
  const Table unseen(1000, 2);
  std::size_t hits = 0;
  for (std::size_t i = 0; const Index label : model.predict(unseen.x()))
    hits += label == unseen.labels[i++] ? 1U : 0U;
  std::cout << "Kept " << model.used_columns().size() << " of 5 features; " << hits
            << " of 1000 new rows are right.\n";
  return hits > 950 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

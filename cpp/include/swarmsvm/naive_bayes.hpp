// Naive Bayes with a weight on each feature:
//
//     score(class c) = log P(c) + the sum over j of weight_j * log p(x_j | c).
//
// A column is Gaussian or categorical. NaN is a missing value, which adds nothing to any score; so
// does a category that training never saw, and a negative code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "swarmsvm/api.hpp"
#include "swarmsvm/execution.hpp"
#include "swarmsvm/matrix.hpp"
#include "swarmsvm/optimize.hpp"

namespace swarmsvm {

enum class Weighting : std::uint8_t {
  /// By the WeightSearch.
  swarm,
  uniform,
  /// The training accuracy of each feature alone, rescaled to mean 1 (NB-W).
  accuracy,
  given,
};

enum class WeightObjective : std::uint8_t {
  /// The out-of-fold Brier score, with a pull towards equal weights. Their mean is searched too.
  brier,
  /// NB-IBA: 0.9 * the out-of-fold error + 0.1 * the share of features used, with mean 1.
  paper,
  /// The same on the training error, with weights that sum to 1.
  printed,
};

struct WeightSearch {
  WeightObjective objective = WeightObjective::brier;
  Method method = TabooBat{};
  /// Of each run.
  std::size_t evaluations = 2000;
  /// The weights are the mean of this many independent runs.
  std::size_t runs = 8;
  std::uint64_t seed = 0;
};

struct Smoothing {
  /// Added to the count of every category.
  double alpha = 1;
  /// This share of a column's own variance is added to its variance in each class.
  double variance = 1e-9;
};

struct NaiveBayesOptions {
  /// The columns that hold category codes, ascending. Codes count from 0.
  std::vector<Index> categorical{};
  Smoothing smoothing{};
  Weighting weighting = Weighting::swarm;
  /// For Weighting::given: one per column.
  std::vector<double> weights{};
  WeightSearch search{};
};

/// All that naive Bayes keeps of its training rows. Rows count by their sample weights.
struct NaiveBayesCounts {
  std::size_t features = 0;
  std::vector<double> class_totals;
  /// Classes by features: the rows that have a value, their mean, and their summed squared
  /// deviations.
  std::vector<double> totals;
  std::vector<double> means;
  std::vector<double> squares;
  std::vector<Index> categorical;
  /// Where the codes of each categorical column start among all codes, and last where they end.
  std::vector<std::size_t> code_starts;
  /// All codes by classes.
  std::vector<double> code_totals;

  [[nodiscard]] std::size_t classes() const { return class_totals.size(); }
};

/// It is immutable: copies are cheap, and any threads may use it at once.
class SWARMSVM_API NaiveBayesModel {
 public:
  /// Throws std::invalid_argument if the parts do not fit together.
  NaiveBayesModel(NaiveBayesCounts counts, Smoothing smoothing, std::vector<double> weights);

  [[nodiscard]] const NaiveBayesCounts& counts() const;
  [[nodiscard]] const Smoothing& smoothing() const;
  [[nodiscard]] const std::vector<double>& weights() const;

  /// The model with more training rows and the same feature weights.
  [[nodiscard]] NaiveBayesModel updated(MatrixView x, std::span<const Index> labels,
                                        std::span<const double> sample_weights = {},
                                        const Execution& execution = {}) const;

  /// A tie goes to the lowest class.
  [[nodiscard]] std::vector<Index> predict(MatrixView x, const Execution& execution = {}) const;

  /// Rows by classes. A class without training rows has minus infinity.
  [[nodiscard]] std::vector<double> log_probabilities(MatrixView x,
                                                      const Execution& execution = {}) const;

  /// The versioned format of docs/formats.md.
  [[nodiscard]] std::string to_bytes() const;
  [[nodiscard]] static NaiveBayesModel from_bytes(std::string_view bytes);

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Labels are below `classes`. `sample_weights` may be empty.
[[nodiscard]] SWARMSVM_API NaiveBayesModel
fit_naive_bayes(MatrixView x, std::span<const Index> labels, std::size_t classes,
                const NaiveBayesOptions& options = {}, std::span<const double> sample_weights = {},
                const Execution& execution = {});

}  // namespace swarmsvm

// Local support vector machines: FaLK-SVM and WFalk-SVM. docs/falk.md describes the method.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "swarmsvm/api.hpp"
#include "swarmsvm/metric.hpp"
#include "swarmsvm/svm.hpp"

namespace swarmsvm {

/// Which model answers a query.
enum class FalkRoute : std::uint8_t {
  /// That of the nearest training row.
  neighbor,
  /// That of the nearest centre. The model then keeps only centres and support vectors.
  center,
};

struct FalkOptions {
  /// Of every local model. The kernel may not be precomputed, and `nu` is lowered where it is not
  /// feasible. `break_ties` is not read.
  SvmOptions svm{};
  /// The rows of a neighbourhood.
  std::size_t neighbors = 1000;
  /// Gives each RBF model the gamma 1 / (2 q^2), and not the kernel's: q is this quantile of the
  /// distances in its neighbourhood.
  bool has_local_gamma = true;
  double gamma_quantile = 0.5;
  /// In each neighbourhood, a class is weighted by its size to the power of minus this.
  double balance = 0;
  FalkRoute route = FalkRoute::neighbor;

  bool operator==(const FalkOptions&) const = default;
};

/// The model of one neighbourhood. It has a machine for each pair of its classes, as an SvmSolution
/// has, and none if it has one class. A linear machine's kernel is -|x - z|^2 / 2.
struct LocalSvm {
  /// Positions in FalkSolution::classes, ascending.
  std::vector<Index> classes;
  /// The training rows that it stands for.
  double rows = 0;
  double gamma = 0;
  /// Positions in FalkSolution::points.
  std::vector<Index> support;
  /// A sparse row for each machine, over `support`.
  StoredRows coefficients;
  std::vector<double> intercepts;
  std::vector<double> sigmoid_slopes;
  std::vector<double> sigmoid_offsets;
};

struct FalkSolution {
  Kernel kernel;
  std::size_t features = 0;
  /// The labels that had any weight, ascending.
  std::vector<Index> classes;
  /// The distinct training rows that predictions need, each once.
  StoredRows points;
  std::vector<LocalSvm> models;
  /// By model: its centre among the training rows, and among the points.
  std::vector<Index> centers;
  std::vector<Index> center_points;
  /// By point: the model that answers near it. Empty if the nearest centre's does.
  std::vector<Index> model_of_point;
  bool has_probabilities = false;
  /// The most steps that any machine took, and the worst outcome.
  std::int64_t iterations = 0;
  Termination termination = Termination::converged;
};

class Neighbors;

/// A fitted set of local machines. It is immutable: copies are cheap, and any threads may use it at
/// once. The scores of different machines are not on one scale, but their probabilities are.
class SWARMSVM_API FalkModel {
 public:
  /// Throws std::invalid_argument if the parts do not fit together. The first prediction builds the
  /// index of the points.
  explicit FalkModel(FalkSolution solution);

  [[nodiscard]] const FalkSolution& solution() const;

  /// The model that answers each row.
  [[nodiscard]] std::vector<Index> route(const DataView& x, const Execution& execution = {}) const;

  /// A label for each row: the class with most votes, or the most probable one.
  [[nodiscard]] std::vector<Index> predict(const DataView& x,
                                           const Execution& execution = {}) const;

  /// For two classes, a value per row that is positive for the second: 1 or -1 from a neighbourhood
  /// of one class, and with probabilities the log odds.
  [[nodiscard]] std::vector<double> decision_values(const DataView& x,
                                                    const Execution& execution = {}) const;

  /// As SvmModel's, with -1 in place of the votes of a class that a neighbourhood lacks.
  [[nodiscard]] std::vector<double> class_scores(const DataView& x,
                                                 const Execution& execution = {}) const;

  /// Rows by classes. The model must have been fitted with `probability`.
  [[nodiscard]] std::vector<double> probabilities(const DataView& x,
                                                  const Execution& execution = {}) const;

  /// The versioned format of docs/formats.md.
  [[nodiscard]] std::string to_bytes() const;
  [[nodiscard]] static FalkModel from_bytes(std::string_view bytes);

 private:
  friend struct FalkBuilder;
  FalkModel(FalkSolution solution, std::unique_ptr<Neighbors> index);

  struct State;
  std::shared_ptr<const State> state_;
};

/// Labels count from 0. `weights` scale C row by row, and may be empty; rows of weight zero are
/// left out, and so is a class that has no others.
[[nodiscard]] SWARMSVM_API FalkModel fit_falk(const DataView& x, std::span<const Index> labels,
                                              const FalkOptions& options = {},
                                              std::span<const double> weights = {},
                                              const Execution& execution = {});

/// Local model selection: cross-validation inside a few neighbourhoods.
struct FalkSelection {
  /// They may differ only in `neighbors`, `balance`, C, nu and, with the RBF kernel, gamma.
  std::vector<FalkOptions> candidates;
  /// By default one for each 10,000 distinct rows, from 20 to 100.
  std::optional<std::size_t> neighborhoods{};
  Metric metric = Metric::accuracy;
  /// For Metric::f1.
  Index positive_class = 1;
  /// Draws the neighbourhoods.
  std::uint64_t seed = 0;
};

struct SelectedFalk {
  /// Fitted with the first of the best candidates.
  FalkModel model;
  std::size_t best;
  /// By candidate; NaN for those left out because a smaller neighbourhood was already worse.
  std::vector<double> scores;
};

[[nodiscard]] SWARMSVM_API SelectedFalk select_falk(const DataView& x,
                                                    std::span<const Index> labels,
                                                    const FalkSelection& selection,
                                                    std::span<const double> weights = {},
                                                    const Execution& execution = {});

}  // namespace swarmsvm

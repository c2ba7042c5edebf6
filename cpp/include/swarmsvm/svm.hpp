// Support vector machines.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "swarmsvm/execution.hpp"
#include "swarmsvm/kernel.hpp"
#include "swarmsvm/matrix.hpp"
#include "swarmsvm/termination.hpp"

namespace swarmsvm {

struct SvmOptions {
  Kernel kernel;
  /// The penalty on a unit of margin violation.
  double c = 1;
  /// The largest violation of the optimality conditions that is accepted.
  double tolerance = 1e-3;
  /// Solver steps per pair of classes. With -1 the solver stops by itself if it stalls.
  std::int64_t max_iterations = -1;
  /// Sets aside rows that are unlikely to move. It changes the time, not the optimum.
  bool shrinking = true;
  /// Memory for kernel values that are kept, over all threads.
  double cache_megabytes = 200;
  /// A factor on C for each class; empty for 1.
  std::vector<double> class_weights;
  /// Weights each class by rows / (classes * its rows) instead.
  bool balance_classes = false;
  /// Fits probabilities by an inner cross-validation. Predictions then follow them.
  bool probability = false;
  /// Draws that cross-validation's folds.
  std::uint64_t seed = 0;
  /// Breaks tied votes by the summed decision values, and not by the order of the classes.
  bool break_ties = false;

  bool operator==(const SvmOptions&) const = default;
};

/// What a fit found. There is a machine for each pair of classes, in the order (0, 1), (0, 2), ...,
/// (1, 2), ..., and it is positive on the side of its first class.
struct SvmSolution {
  Kernel kernel;
  std::size_t features = 0;
  /// The labels that had any weight, ascending. Everything else counts classes by position here.
  std::vector<Index> classes;
  /// The factor on C of each class.
  std::vector<double> class_weights;
  /// The training rows that are support vectors, grouped by class.
  std::vector<Index> support;
  std::vector<Index> support_per_class;
  /// Row-major: support.size() by features.
  std::vector<double> support_vectors;
  /// Row-major: classes - 1 by support.size(), as in LIBSVM. A vector of class c has its coefficient
  /// against class o in row o if o < c, and else in row o - 1.
  std::vector<double> coefficients;
  std::vector<double> intercepts;
  /// Per machine, P(first class) = 1 / (1 + exp(slope * value + offset)); empty without probabilities.
  std::vector<double> sigmoid_slopes;
  std::vector<double> sigmoid_offsets;
  std::vector<std::int64_t> iterations;
  /// The worst over the machines.
  Termination termination = Termination::converged;
  /// Whether float32 kernel values are accurate enough for predictions.
  bool allows_float32 = false;
};

/// A fitted machine. It is immutable: copies are cheap, and any threads may use it at once. The
/// result for a row does not depend on the other rows of the call.
class SvmModel {
 public:
  /// Throws std::invalid_argument if the parts do not fit together.
  explicit SvmModel(SvmSolution solution);

  [[nodiscard]] const SvmSolution& solution() const;

  /// A label for each row: the class with most votes, or the most probable one.
  [[nodiscard]] std::vector<Index> predict(MatrixView x, bool break_ties = false,
                                           const Execution& execution = {}) const;

  /// Rows by machines: the decision values or, with probabilities, the log odds of the two classes.
  [[nodiscard]] std::vector<double> pair_scores(MatrixView x,
                                                const Execution& execution = {}) const;

  /// Rows by classes: votes plus a confidence within 1/3 or, with probabilities, their logarithms.
  [[nodiscard]] std::vector<double> class_scores(MatrixView x,
                                                 const Execution& execution = {}) const;

  /// Rows by classes. The model must have been fitted with `probability`.
  [[nodiscard]] std::vector<double> probabilities(MatrixView x,
                                                  const Execution& execution = {}) const;

  /// Machines by features: the weight vectors of a linear kernel, and empty for any other.
  [[nodiscard]] std::span<const double> linear_weights() const;

  /// The versioned format of docs/formats.md.
  [[nodiscard]] std::string to_bytes() const;
  [[nodiscard]] static SvmModel from_bytes(std::string_view bytes);

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Fits a C-SVM for each pair of classes. Labels count from 0. `weights` scale C row by row, and may
/// be empty; rows of weight zero are left out, and so is a class that has no others.
[[nodiscard]] SvmModel fit_svc(MatrixView x, std::span<const Index> labels,
                               const SvmOptions& options = {}, std::span<const double> weights = {},
                               const Execution& execution = {});

}  // namespace swarmsvm

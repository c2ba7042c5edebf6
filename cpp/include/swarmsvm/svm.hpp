// Support vector machines.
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
#include "swarmsvm/execution.hpp"
#include "swarmsvm/kernel.hpp"
#include "swarmsvm/matrix.hpp"
#include "swarmsvm/termination.hpp"

namespace swarmsvm {

struct SvmOptions {
  Kernel kernel{};
  /// The penalty on a unit of margin violation.
  double c = 1;
  /// Selects the nu form: at most this share of the weight violates the margin, and at least this
  /// share is support vectors. It replaces `c` in classification, and `epsilon` in regression.
  std::optional<double> nu{};
  /// In regression, errors up to this size cost nothing.
  double epsilon = 0.1;
  /// The largest violation of the optimality conditions that is accepted.
  double tolerance = 1e-3;
  /// Solver steps per machine. With -1 the solver stops by itself if it stalls.
  std::int64_t max_iterations = -1;
  /// Sets aside rows that are unlikely to move. It changes the time, not the optimum.
  bool shrinking = true;
  /// Memory for kernel values that are kept, over all threads.
  double cache_megabytes = 200;

  // The rest is for classification only.

  /// A factor on each class's rows; empty for 1.
  std::vector<double> class_weights{};
  /// Weights each class by rows / (classes * its rows) instead.
  bool balance_classes = false;
  /// Fits probabilities by an inner cross-validation. Predictions then follow them.
  bool probability = false;
  /// Draws that cross-validation's folds.
  std::uint64_t seed = 0;
  /// Breaks tied votes by the summed decision values, and not by the order of the classes. Only a
  /// search reads it: a model keeps no such setting, so pass it to `predict` too.
  bool break_ties = false;

  bool operator==(const SvmOptions&) const = default;
};

enum class SvmTask : std::uint8_t { classification, regression, one_class };

/// What a fit found. A classifier has a machine for each pair of classes, in the order (0, 1),
/// (0, 2), ..., (1, 2), ..., which is positive on the side of its first class. The other tasks have
/// one machine and no classes.
struct SWARMSVM_API SvmSolution {
  SvmTask task = SvmTask::classification;
  Kernel kernel;
  std::size_t features = 0;
  /// The labels that had any weight, ascending. Everything else counts classes by position here.
  std::vector<Index> classes;
  /// The factor on C of each class.
  std::vector<double> class_weights;
  /// The training rows that are support vectors, grouped by class.
  std::vector<Index> support;
  std::vector<Index> support_per_class;
  /// Row-major, support.size() by features; or the values of a sparse matrix, if it has row starts.
  /// Empty for a precomputed kernel.
  std::vector<double> support_vectors;
  std::vector<std::int64_t> support_row_starts;
  std::vector<Index> support_indices;
  /// Row-major: classes - 1 by support.size(), as in LIBSVM. A vector of class c has its
  /// coefficient against class o in row o if o < c, and else in row o - 1. Without classes, one
  /// row.
  std::vector<double> coefficients;
  std::vector<double> intercepts;
  /// Per machine, P(first class) = 1 / (1 + exp(slope * value + offset)); empty without
  /// probabilities.
  std::vector<double> sigmoid_slopes;
  std::vector<double> sigmoid_offsets;
  std::vector<std::int64_t> iterations;
  /// The worst over the machines.
  Termination termination = Termination::converged;
  /// That of the fit. Predictions round by less than this; with 0 they are all in float64.
  double tolerance = 0;
  /// The typical error of a decision value whose kernel values are float32.
  double float32_error = 0;

  [[nodiscard]] DataView support_view() const;
};

/// A fitted machine. It is immutable: copies are cheap, and any threads may use it at once. The
/// result for a row does not depend on the other rows of the call.
class SWARMSVM_API SvmModel {
 public:
  /// Throws std::invalid_argument if the parts do not fit together. The first prediction lays the
  /// support vectors out for the CPU.
  explicit SvmModel(SvmSolution solution);

  [[nodiscard]] const SvmSolution& solution() const;

  /// A label for each row: the class with most votes, or the most probable one.
  [[nodiscard]] std::vector<Index> predict(const DataView& x, bool break_ties = false,
                                           const Execution& execution = {}) const;

  /// Rows by machines: the decision values, which in regression are the predictions. With
  /// probabilities, the log odds of the two classes.
  [[nodiscard]] std::vector<double> decision_values(const DataView& x,
                                                    const Execution& execution = {}) const;

  /// Rows by classes: votes plus a confidence within 1/3 or, with probabilities, their logarithms.
  [[nodiscard]] std::vector<double> class_scores(const DataView& x,
                                                 const Execution& execution = {}) const;

  /// Rows by classes. The model must have been fitted with `probability`.
  [[nodiscard]] std::vector<double> probabilities(const DataView& x,
                                                  const Execution& execution = {}) const;

  /// The weight vector of one machine. The kernel must be linear.
  [[nodiscard]] std::vector<double> linear_weights(std::size_t machine) const;

  /// The versioned format of docs/formats.md.
  [[nodiscard]] std::string to_bytes() const;
  [[nodiscard]] static SvmModel from_bytes(std::string_view bytes);

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Fits a machine for each pair of classes. Labels count from 0. `weights` scale C row by row, and
/// may be empty; rows of weight zero are left out, and so is a class that has no others.
[[nodiscard]] SWARMSVM_API SvmModel fit_svc(const DataView& x, std::span<const Index> labels,
                                            const SvmOptions& options = {},
                                            std::span<const double> weights = {},
                                            const Execution& execution = {});

[[nodiscard]] SWARMSVM_API SvmModel fit_svr(const DataView& x, std::span<const double> targets,
                                            const SvmOptions& options = {},
                                            std::span<const double> weights = {},
                                            const Execution& execution = {});

/// The decision value is positive inside the region that holds the data. `nu` defaults to 0.5.
[[nodiscard]] SWARMSVM_API SvmModel fit_one_class(const DataView& x, const SvmOptions& options = {},
                                                  std::span<const double> weights = {},
                                                  const Execution& execution = {});

}  // namespace swarmsvm

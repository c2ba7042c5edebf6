// A fitted model with all that raw rows need: what a model file holds.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "swarmsvm/api.hpp"
#include "swarmsvm/falk.hpp"
#include "swarmsvm/naive_bayes.hpp"
#include "swarmsvm/preprocess.hpp"
#include "swarmsvm/svm.hpp"
#include "swarmsvm/twin.hpp"

namespace swarmsvm {

using AnyModel = std::variant<SvmModel, TwinModel, FalkModel, NaiveBayesModel>;

/// The columns of the raw table.
struct Columns {
  /// One for each, or none.
  std::vector<std::string> names{};
  /// For each categorical column, the names of its codes. The empty name is that of a gap.
  std::map<Index, std::vector<std::string>> categories{};
  /// Text that marks a gap, as empty text always does. One such as "-999" marks that number too.
  std::vector<std::string> missing_values{};
};

struct PipelineParts {
  AnyModel model;
  /// Applied in order, before the model.
  std::vector<Preprocessor> steps{};
  Columns columns{};
  /// The name of each label, from 0 up; or none.
  std::vector<std::string> labels{};
  /// As in SvmModel::predict.
  bool break_ties = false;
};

/// It is immutable: copies are cheap, and any threads may use it at once.
///
/// Its input has every column of the raw table, with NaN for a gap. A categorical column whose
/// names are all different numbers holds those numbers. Any other holds positions among its names,
/// and -1 for a category that training never saw. `encode` makes such rows from text.
class SWARMSVM_API Pipeline {
 public:
  /// Throws std::invalid_argument if the parts do not fit together. No prediction reads the
  /// attachments: Python keeps its estimator's settings and search results there.
  explicit Pipeline(PipelineParts parts, std::vector<std::string> attachments = {});

  [[nodiscard]] const PipelineParts& parts() const;
  [[nodiscard]] const std::vector<std::string>& attachments() const;

  /// The number of columns of the raw table.
  [[nodiscard]] std::size_t inputs() const;
  /// Those that reach the model, ascending. The others may hold anything.
  [[nodiscard]] std::vector<Index> used_columns() const;

  [[nodiscard]] SvmTask task() const;
  /// The labels that `predict` can give, ascending; none unless the task is classification.
  [[nodiscard]] const std::vector<Index>& classes() const;
  /// A label's name or, without names, its number.
  [[nodiscard]] std::string name_of(Index label) const;
  [[nodiscard]] bool has_probabilities() const;

  /// The number for one cell, whose surrounding white space is ignored. Throws
  /// std::invalid_argument if a numeric column gets anything but a number or a gap.
  [[nodiscard]] double encode(std::size_t column, std::string_view cell) const;
  /// The same for whole rows, one after another. A column that is not used gives NaN.
  [[nodiscard]] std::vector<double> encode(std::span<const std::string_view> cells) const;
  /// Whether a cell of a categorical column is a gap, or a category that training saw.
  [[nodiscard]] bool knows(std::size_t column, std::string_view cell) const;

  /// A label for each row.
  [[nodiscard]] std::vector<Index> predict(const DataView& x,
                                           const Execution& execution = {}) const;

  /// With two classes, a value per row that is positive for the second; with more, rows by classes.
  /// Without classes, a regressor's prediction or a one-class SVM's decision value.
  [[nodiscard]] std::vector<double> scores(const DataView& x,
                                           const Execution& execution = {}) const;

  /// Rows by classes.
  [[nodiscard]] std::vector<double> probabilities(const DataView& x,
                                                  const Execution& execution = {}) const;

  /// The bytes of a model file.
  [[nodiscard]] std::string to_bytes() const;
  [[nodiscard]] static Pipeline from_bytes(std::string_view bytes);

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace swarmsvm

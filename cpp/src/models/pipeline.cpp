#include "swarmsvm/pipeline.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "data/categories.hpp"
#include "data/eigen_views.hpp"
#include "data/row_lists.hpp"
#include "data/rows.hpp"
#include "data/validation.hpp"
#include "runtime/checks.hpp"
#include "runtime/constants.hpp"
#include "runtime/machine.hpp"

namespace swarmsvm {
namespace {

/// Rows go through the steps in parts of about this many values, which bounds the copies.
constexpr std::size_t kValuesAtOnce = std::size_t{1} << 21;
constexpr std::size_t kLeastRowsAtOnce = 512;

template <class Model>
constexpr bool kIsBayes = std::is_same_v<Model, NaiveBayesModel>;

std::size_t features_of(const auto& model) { return model.solution().features; }
std::size_t features_of(const NaiveBayesModel& model) { return model.counts().features; }

std::vector<Index> classes_of(const auto& model) { return model.solution().classes; }
std::vector<Index> classes_of(const NaiveBayesModel& model) {
  return all_indices(model.counts().classes());
}

bool is_calibrated(const SvmModel& model) { return !model.solution().sigmoid_slopes.empty(); }
bool is_calibrated(const TwinModel& /*model*/) { return false; }
bool is_calibrated(const FalkModel& model) { return model.solution().has_probabilities; }
bool is_calibrated(const NaiveBayesModel& /*model*/) { return true; }

template <class Model>
std::vector<double> scores_of(const Model& model, const DataView& x, const Execution& execution) {
  const std::size_t classes = model.solution().classes.size();
  if (classes > 2) return model.class_scores(x, execution);
  std::vector<double> values = model.decision_values(x, execution);
  // An SvmModel is positive for the first class.
  if (std::is_same_v<Model, SvmModel> && classes == 2) as_array(values) *= -1;
  return values;
}

std::vector<double> scores_of(const NaiveBayesModel& model, MatrixView x,
                              const Execution& execution) {
  std::vector<double> logarithms = model.log_probabilities(x, execution);
  if (model.counts().classes() > 2) return logarithms;
  for (std::size_t i = 0; i < x.rows; ++i)
    logarithms[i] = logarithms[2 * i + 1] - logarithms[2 * i];
  logarithms.resize(x.rows);
  return logarithms;
}

}  // namespace

struct Pipeline::State {
  State(PipelineParts given, std::vector<std::string> attached)
      : parts(std::move(given)), attachments(std::move(attached)) {
    std::visit([&](const auto& m) { inputs = widest = features_of(m); }, parts.model);
    std::visit([&](const auto& m) { classes = classes_of(m); }, parts.model);
    for (auto step = parts.steps.rbegin(); step != parts.steps.rend(); ++step) {
      require(step->outputs().size() == inputs, "A step gives ", step->outputs().size(),
              " columns, but what follows it takes ", inputs, ".");
      inputs = step->inputs();
      widest = std::max(widest, inputs);
    }
    const Columns& columns = parts.columns;
    require(columns.names.empty() || columns.names.size() == inputs, "The table has ", inputs,
            " columns, but there are ", columns.names.size(), " names.");
    require(parts.labels.empty() ||
                std::ranges::all_of(classes, [&](Index c) { return c < parts.labels.size(); }),
            "There must be a name for every label, or none.");
    for (const auto& [column, names] : columns.categories) {
      require(column < inputs, "A categorical column must be below ", inputs, "; got ", column,
              ".");
      categories.emplace(column, Categories(names));
    }
    for (const std::string& marker : columns.missing_values) {
      const double number = parse_number(marker).value_or(kNaN);
      if (std::isfinite(number)) gap_numbers.push_back(number);
    }
  }

  /// Without its white space, and empty if it marks a gap.
  [[nodiscard]] std::string_view content(std::string_view cell) const {
    const std::vector<std::string>& markers = parts.columns.missing_values;
    cell = trimmed(cell);
    const bool is_gap = std::ranges::find(markers, cell) != markers.end() ||
                        (!gap_numbers.empty() &&
                         std::ranges::count(gap_numbers, parse_number(cell).value_or(kNaN)) > 0);
    return is_gap ? std::string_view() : cell;
  }

  /// Calls predict(model, rows as it takes them).
  template <class Predict>
  auto call(const DataView& x, Predict predict) const {
    return std::visit(
        [&]<class Model>(const Model& model) {
          if constexpr (kIsBayes<Model>) {
            std::vector<double> copy;
            return predict(model, dense_view(x, copy));
          } else {
            return predict(model, x);
          }
        },
        parts.model);
  }

  /// Whether raw values must be looked up before the steps.
  [[nodiscard]] bool translates() const { return !categories.empty() || !gap_numbers.empty(); }

  void translate(std::span<double> rows) const {
    for (std::size_t at = 0; at < rows.size() && !gap_numbers.empty(); ++at) {
      if (std::ranges::find(gap_numbers, rows[at]) == gap_numbers.end()) continue;
      const auto known = categories.find(at % inputs);
      if (known == categories.end() || known->second.has_numbers()) rows[at] = kNaN;
    }
    for (const auto& [column, known] : categories) {
      for (std::size_t at = column; at < rows.size(); at += inputs)
        rows[at] = known.code_of_value(rows[at]);
    }
  }

  /// Some rows of x as the model takes them, in `storage` if they had to change.
  DataView prepare(const DataView& x, std::size_t first, std::size_t count, StoredRows& storage,
                   const Execution& execution) const {
    DataView rows;
    if (x.is_sparse() || translates()) {
      std::vector<Index> chosen(count);
      std::iota(chosen.begin(), chosen.end(), static_cast<Index>(first));
      storage.assign(x, chosen);
      rows = storage.view(inputs);
    } else {
      rows = MatrixView{x.row(first).values.data(), count, inputs};
    }
    if (rows.is_sparse() && translates()) {
      StoredRows dense;
      rows = dense_view(rows, dense.values);
      storage = std::move(dense);
    }
    if (translates()) translate(storage.values);
    for (const Preprocessor& step : parts.steps) {
      storage = step.transform_rows(rows, execution);
      rows = storage.view(step.outputs().size());
    }
    return rows;
  }

  template <class T, class Predict>
  std::vector<T> map_rows(const DataView& x, const Execution& execution, Predict predict) const {
    require(x.columns() == inputs, "X must have ", inputs, " columns; got ", x.columns(), ".");
    if (x.is_sparse()) check_structure(x.sparse());
    const bool takes_any = !std::holds_alternative<NaiveBayesModel>(parts.model);
    if (parts.steps.empty() && !translates() && (takes_any || !x.is_sparse()))
      return call(x, predict);
    const std::size_t at_once = std::max(kValuesAtOnce / widest, kLeastRowsAtOnce);
    std::vector<T> out;
    for (std::size_t first = 0; first < x.rows(); first += at_once) {
      if (first > 0 && execution.heartbeat) execution.heartbeat();
      StoredRows storage;
      const std::size_t count = std::min(at_once, x.rows() - first);
      const std::vector<T> part = call(prepare(x, first, count, storage, execution), predict);
      out.insert(out.end(), part.begin(), part.end());
    }
    return out;
  }

  PipelineParts parts;
  std::vector<std::string> attachments;
  std::size_t inputs = 0;
  std::size_t widest = 0;
  std::vector<Index> classes;
  std::map<std::size_t, Categories> categories;
  std::vector<double> gap_numbers;
};

Pipeline::Pipeline(PipelineParts parts, std::vector<std::string> attachments)
    : state_(std::make_shared<State>(std::move(parts), std::move(attachments))) {}

const PipelineParts& Pipeline::parts() const { return state_->parts; }
const std::vector<std::string>& Pipeline::attachments() const { return state_->attachments; }
std::size_t Pipeline::inputs() const { return state_->inputs; }
const std::vector<Index>& Pipeline::classes() const { return state_->classes; }

std::vector<Index> Pipeline::used_columns() const {
  std::vector<Index> used =
      all_indices(std::visit([](const auto& m) { return features_of(m); }, parts().model));
  for (auto step = parts().steps.rbegin(); step != parts().steps.rend(); ++step) {
    for (Index& column : used) column = step->outputs()[column].source;
  }
  used.erase(std::unique(used.begin(), used.end()), used.end());
  return used;
}

SvmTask Pipeline::task() const {
  const auto* svm = std::get_if<SvmModel>(&parts().model);
  return svm != nullptr ? svm->solution().task : SvmTask::classification;
}

std::string Pipeline::name_of(Index label) const {
  return parts().labels.empty() ? std::to_string(label) : parts().labels.at(label);
}

bool Pipeline::has_probabilities() const {
  return std::visit([](const auto& model) { return is_calibrated(model); }, parts().model);
}

double Pipeline::encode(std::size_t column, std::string_view cell) const {
  require(column < inputs(), "The column must be below ", inputs(), "; got ", column, ".");
  const std::string_view text = state_->content(cell);
  if (text.empty()) return kNaN;
  const auto known = state_->categories.find(column);
  if (known != state_->categories.end()) return known->second.value_of_text(text);
  if (const std::optional<double> number = parse_number(text)) return *number;
  const std::vector<std::string>& names = parts().columns.names;
  throw std::invalid_argument(join("Column ", names.empty() ? join(column) : names[column],
                                   " held numbers in training, but now has '", text, "'."));
}

std::vector<double> Pipeline::encode(std::span<const std::string_view> cells) const {
  require(cells.size() % inputs() == 0, "Each row must have ", inputs(), " cells; got ",
          cells.size(), " in all.");
  std::vector<double> values(cells.size(), kNaN);
  const std::vector<Index> used = used_columns();
  for (std::size_t first = 0; first < cells.size(); first += inputs()) {
    for (const Index column : used) values[first + column] = encode(column, cells[first + column]);
  }
  return values;
}

bool Pipeline::knows(std::size_t column, std::string_view cell) const {
  const auto known = state_->categories.find(column);
  require(known != state_->categories.end(), "Column ", column, " has no categories.");
  const std::string_view text = state_->content(cell);
  return text.empty() || known->second.code_of_text(text) >= 0;
}

std::vector<Index> Pipeline::predict(const DataView& x, const Execution& execution) const {
  require(task() == SvmTask::classification, "The model has no classes: use scores.");
  return state_->map_rows<Index>(x, execution, [&]<class Model>(const Model& model, auto rows) {
    if constexpr (std::is_same_v<Model, SvmModel>) {
      return model.predict(rows, parts().break_ties, execution);
    } else {
      return model.predict(rows, execution);
    }
  });
}

std::vector<double> Pipeline::scores(const DataView& x, const Execution& execution) const {
  return state_->map_rows<double>(x, execution, [&](const auto& model, auto rows) {
    return scores_of(model, rows, execution);
  });
}

std::vector<double> Pipeline::probabilities(const DataView& x, const Execution& execution) const {
  require(has_probabilities(), "The model was fitted without probabilities.");
  return state_->map_rows<double>(x, execution, [&]<class Model>(const Model& model, auto rows) {
    std::vector<double> values;
    if constexpr (kIsBayes<Model>) {
      values = model.log_probabilities(rows, execution);
      for (double& value : values) value = std::exp(value);
    } else if constexpr (!std::is_same_v<Model, TwinModel>) {
      values = model.probabilities(rows, execution);
    }
    return values;
  });
}

}  // namespace swarmsvm

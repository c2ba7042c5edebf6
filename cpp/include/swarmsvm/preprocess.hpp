// Imputing, scaling and one-hot encoding, column by column. NaN marks a missing value.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "swarmsvm/api.hpp"
#include "swarmsvm/execution.hpp"
#include "swarmsvm/matrix.hpp"

namespace swarmsvm {

struct Impute {
  enum class Strategy : std::uint8_t { mean, median, most_frequent, constant };
  Strategy strategy = Strategy::mean;
  double constant = 0;
  /// A column with no value at all is dropped, unless this keeps it.
  bool keeps_empty = false;
};

/// To mean 0 and variance 1.
struct Standardize {
  bool centers = true;
  bool scales = true;
  bool uses_weights = false;
};

/// To the range [low, high].
struct ScaleToRange {
  double low = 0;
  double high = 1;
  bool clips = false;
};

/// By the largest absolute value.
struct ScaleByMaximum {
  bool clips = false;
};

/// To median 0, with the given distance between two quantiles.
struct ScaleByQuantiles {
  bool centers = true;
  bool scales = true;
  double low_quantile = 0.25;
  double high_quantile = 0.75;
  double distance = 1;
};

using ColumnStep =
    std::variant<Impute, Standardize, ScaleToRange, ScaleByMaximum, ScaleByQuantiles>;

struct Preprocessing {
  /// The columns that hold category codes, which count from 0. Each becomes an indicator for every
  /// code in the training rows. Any other value sets no indicator.
  std::vector<Index> categorical{};
  /// A column keeps only this many of its most frequent categories.
  std::size_t max_categories = 100;
  /// Applied in order to the other columns.
  std::vector<ColumnStep> numeric_steps{};
  /// Applied after those to every column, indicators included.
  std::vector<ColumnStep> final_steps{};
};

/// What any sequence of fitted steps comes to.
struct OutputColumn {
  Index source = 0;
  /// The code that this column indicates, or -1 for a numeric column.
  std::int32_t category = -1;
  /// The output for a missing value, if `fills`.
  bool fills = false;
  double fill = 0;
  /// NaN makes every value missing.
  double shift = 0;
  double scale = 1;
  double offset = 0;
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  [[nodiscard]] double operator()(double value) const {
    if (category >= 0) value = value == category ? 1 : 0;
    value -= shift;
    if (fills && std::isnan(value)) return fill;
    return std::min(std::max(value * scale + offset, low), high);
  }

  bool operator==(const OutputColumn&) const = default;
};

/// Each cell's position among the names of a column's categories, or -1. A column's type changes
/// with the file, so a cell without an equal name finds an equal number, and "True" is 1.
[[nodiscard]] SWARMSVM_API std::vector<int> category_codes(std::span<const std::string> names,
                                                           std::span<const std::string> cells);

class SWARMSVM_API Preprocessor {
 public:
  /// The outputs are in the order of their source columns.
  Preprocessor(std::size_t inputs, std::vector<OutputColumn> outputs);

  /// Passes every column on as it is.
  [[nodiscard]] static Preprocessor identity(std::size_t inputs);

  /// Only a Standardize step that asks for them uses the weights. Sparse rows take only
  /// ScaleByMaximum, and Standardize without centring.
  [[nodiscard]] static Preprocessor fit(const DataView& x, const Preprocessing& plan,
                                        std::span<const double> weights = {},
                                        const Execution& execution = {});

  /// The same with only the outputs of some columns. `mask` has a byte for each input.
  [[nodiscard]] Preprocessor keeping(std::span<const std::uint8_t> mask) const;

  [[nodiscard]] std::size_t inputs() const { return inputs_; }
  [[nodiscard]] std::span<const OutputColumn> outputs() const { return outputs_; }

  /// Row-major: x.rows by outputs().size().
  [[nodiscard]] std::vector<double> transform(MatrixView x, const Execution& execution = {}) const;

  /// Sparse rows stay sparse if every output maps zero to zero.
  [[nodiscard]] StoredRows transform_rows(const DataView& x, const Execution& execution = {}) const;

  /// The versioned format of docs/formats.md.
  [[nodiscard]] std::string to_bytes() const;
  [[nodiscard]] static Preprocessor from_bytes(std::string_view bytes);

 private:
  std::size_t inputs_;
  std::vector<OutputColumn> outputs_;
};

}  // namespace swarmsvm

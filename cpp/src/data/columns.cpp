#include "data/columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "data/eigen_views.hpp"
#include "data/row_lists.hpp"
#include "runtime/buffer.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

/// A spread that is only rounding error belongs to a constant column, which is left unscaled.
double safe_spread(double spread) { return spread < 10 * kEpsilon ? 1 : spread; }

/// Interpolates linearly between order statistics. Reorders the values.
double quantile(std::vector<double>& values, double share) {
  const double rank = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::ranges::nth_element(values, below);
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), rank - std::floor(rank));
}

/// The distinct values, most frequent first, and smallest first among equals.
std::vector<double> by_frequency(std::span<const double> values) {
  std::map<double, std::size_t> counts;
  for (const double value : values) ++counts[value];
  std::vector<double> distinct;
  distinct.reserve(counts.size());
  for (const auto& [value, count] : counts) distinct.push_back(value);
  std::ranges::stable_sort(distinct, std::greater{}, [&](double value) { return counts[value]; });
  return distinct;
}

/// The values of one column in the training rows.
struct ColumnValues {
  std::span<const double> raw;
  /// Of each value; may be empty.
  std::span<const double> weights;
  /// The rows that a sparse column leaves out, and their summed weight.
  double zeros = 0;
  double zero_weight = 0;
};

/// Fits steps one after another to one column, folding each into the column's output.
class ColumnFitter {
 public:
  void start(OutputColumn output, const ColumnValues& column) {
    output_ = output;
    column_ = column;
    is_dropped_ = false;
  }

  void apply(std::span<const ColumnStep> steps) {
    for (const ColumnStep& step : steps) {
      collect_present();
      // A scaler that sees no value makes every value missing.
      if (present_.empty() && column_.zeros == 0 && !std::holds_alternative<Impute>(step))
        output_.shift = std::numeric_limits<double>::quiet_NaN();
      std::visit([this](const auto& s) { fit(s); }, step);
    }
  }

  void append_to(std::vector<FittedColumn>& columns) {
    if (is_dropped_) return;
    collect_present();
    const auto [total, mean, variance] = present_.empty() ? Moments{} : moments(false);
    columns.push_back({output_, mean, variance});
  }

 private:
  struct Moments {
    double total = 0;
    double mean = 0;
    double variance = 0;
  };

  void collect_present() {
    const OutputColumn output = output_;
    present_.resize(column_.raw.size());
    std::ranges::transform(column_.raw, present_.begin(), output);
    present_weights_.assign(column_.weights.begin(), column_.weights.end());
    if (!std::isnan(as_array(present_).sum())) return;
    std::size_t count = 0;
    for (std::size_t i = 0; i < present_.size(); ++i) {
      if (std::isnan(present_[i])) continue;
      if (!present_weights_.empty()) present_weights_[count] = present_weights_[i];
      present_[count++] = present_[i];
    }
    present_.resize(count);
    present_weights_.resize(std::min(count, present_weights_.size()));
  }

  [[nodiscard]] Moments moments(bool is_weighted) const {
    const auto values = as_array(present_);
    const auto under = [&](const auto& weights, double zeros) {
      const double total = weights.sum() + zeros;
      const double mean = (weights * values).sum() / total;
      const double left_out = zeros > 0 ? zeros * mean * mean : 0;
      return Moments{total, mean, ((weights * (values - mean).square()).sum() + left_out) / total};
    };
    return is_weighted && !present_weights_.empty()
               ? under(as_array(present_weights_), column_.zero_weight)
               : under(Eigen::ArrayXd::Ones(values.size()), column_.zeros);
  }

  /// Follows the output with value -> (value - shift) * scale + offset.
  void rescale(double shift, double scale, double offset = 0) {
    const auto map = [=](double value) { return (value - shift) * scale + offset; };
    // The first shift comes before any product, so that a large offset in the data cancels exactly.
    const bool is_first = output_.shift == 0 && output_.scale == 1 && output_.offset == 0;
    output_.offset = is_first ? offset : map(output_.offset);
    output_.shift = is_first ? shift : output_.shift;
    output_.scale *= scale;
    output_.fill = output_.fills ? map(output_.fill) : 0;
    output_.low = map(output_.low);
    output_.high = map(output_.high);
  }

  void clip(double low, double high) {
    output_.low = std::clamp(output_.low, low, high);
    output_.high = std::clamp(output_.high, low, high);
  }

  void fit(const Impute& step) {
    using enum Impute::Strategy;
    if (output_.fills) return;
    output_.fills = true;
    is_dropped_ = present_.empty() && !step.keeps_empty;
    if (step.strategy == constant) output_.fill = step.constant;
    if (present_.empty()) return;
    if (step.strategy == mean) output_.fill = as_array(present_).mean();
    if (step.strategy == median) output_.fill = quantile(present_, 0.5);
    if (step.strategy == most_frequent) output_.fill = by_frequency(present_)[0];
  }

  void fit(const Standardize& step) {
    if (present_.empty()) return;
    const auto [total, mean, variance] = moments(step.uses_weights);
    // The error bound of a two-pass variance (Chan, Golub and LeVeque, 1983).
    const bool is_constant = variance <= std::pow(total * mean * kEpsilon, 2);
    rescale(step.centers ? mean : 0, step.scales && !is_constant ? 1 / std::sqrt(variance) : 1);
  }

  void fit(const ScaleToRange& step) {
    require(step.low < step.high, "feature_range must be increasing; got (", step.low, ", ",
            step.high, ").");
    if (present_.empty()) return;
    const auto [least, most] = std::ranges::minmax(present_);
    rescale(least, (step.high - step.low) / safe_spread(most - least), step.low);
    if (step.clips) clip(step.low, step.high);
  }

  void fit(const ScaleByMaximum& step) {
    if (present_.empty()) return;
    rescale(0, 1 / safe_spread(as_array(present_).abs().maxCoeff()));
    if (step.clips) clip(-1, 1);
  }

  void fit(const ScaleByQuantiles& step) {
    require(0 <= step.low_quantile && step.low_quantile <= step.high_quantile &&
                step.high_quantile <= 1,
            "quantile_range must be increasing, from 0 to 100; got (", 100 * step.low_quantile,
            ", ", 100 * step.high_quantile, ").");
    if (present_.empty()) return;
    const double spread =
        quantile(present_, step.high_quantile) - quantile(present_, step.low_quantile);
    rescale(step.centers ? quantile(present_, 0.5) : 0,
            step.scales ? step.distance / safe_spread(spread) : 1);
  }

  OutputColumn output_;
  ColumnValues column_;
  std::vector<double> present_;
  std::vector<double> present_weights_;
  bool is_dropped_ = false;
};

std::vector<double> kept_categories(std::span<const double> raw, std::size_t limit) {
  std::vector<double> codes(raw.begin(), raw.end());
  std::erase_if(codes, [](double code) { return !(code >= 0); });
  std::vector<double> kept = by_frequency(codes);
  kept.resize(std::min(kept.size(), limit));
  std::ranges::sort(kept);
  for (const double code : kept) {
    require(code == std::floor(code) && code < 0x1p31,
            "A category code must be a whole number; got ", code, ".");
  }
  return kept;
}

bool keeps_zeros(const ColumnStep& step) {
  const auto* standard = std::get_if<Standardize>(&step);
  return standard != nullptr ? !standard->centers : std::holds_alternative<ScaleByMaximum>(step);
}

/// One thread's workspace, which fits the steps to column after column.
struct PlanFitter {
  void fit(const Preprocessing& plan, Index source, bool is_categorical, const ColumnValues& values,
           std::vector<FittedColumn>& columns) {
    require(!as_array(values.raw).isInf().any(), "Input X contains infinity, in column ", source,
            ".");
    const auto add = [&](double category, std::span<const ColumnStep> first_steps) {
      fitter.start({.source = source, .category = static_cast<std::int32_t>(category)}, values);
      fitter.apply(first_steps);
      fitter.apply(plan.final_steps);
      fitter.append_to(columns);
    };
    if (!is_categorical) return add(-1, plan.numeric_steps);
    for (const double category : kept_categories(values.raw, plan.max_categories))
      add(category, {});
  }

  ColumnFitter fitter;
  Buffer<double> transposed;
};

std::vector<FittedColumn> fit_sparse(const DataView& x, const Preprocessing& plan,
                                     std::span<const Index> rows, std::span<const double> weights) {
  require(plan.categorical.empty() && std::ranges::all_of(plan.numeric_steps, keeps_zeros) &&
              std::ranges::all_of(plan.final_steps, keeps_zeros),
          "Sparse rows take only ScaleByMaximum, and Standardize without centring.");
  std::vector<std::size_t> starts(x.columns() + 1);
  double total_weight = 0;
  for (const Index i : rows) {
    const DataView::Row row = x.row(i);
    for (std::size_t k = 0; k < row.values.size(); ++k) ++starts[row.indices[k] + 1];
    total_weight += weight_of(weights, i);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<double> values(starts.back());
  std::vector<double> value_weights(starts.back());
  std::vector<std::size_t> ends = starts;
  for (const Index i : rows) {
    const DataView::Row row = x.row(i);
    for (std::size_t k = 0; k < row.values.size(); ++k) {
      const std::size_t at = ends[row.indices[k]]++;
      values[at] = row.values[k];
      value_weights[at] = weight_of(weights, i);
    }
  }
  std::vector<FittedColumn> columns;
  columns.reserve(x.columns());
  PlanFitter workspace;
  for (Index source = 0; source < x.columns(); ++source) {
    const std::size_t count = ends[source] - starts[source];
    const auto own_weights = std::span(value_weights).subspan(starts[source], count);
    const auto zeros = static_cast<double>(rows.size() - count);
    workspace.fit(plan, source, false,
                  {std::span(values).subspan(starts[source], count), own_weights, zeros,
                   zeros > 0 ? std::max(total_weight - as_array(own_weights).sum(), 0.0) : 0},
                  columns);
  }
  return columns;
}

}  // namespace

std::vector<FittedColumn> fit_columns(const DataView& x, const Preprocessing& plan,
                                      std::span<const Index> rows, std::span<const double> weights,
                                      Run& run) {
  if (x.is_sparse()) return fit_sparse(x, plan, rows, weights);
  require(plan.max_categories >= 1, "max_categories must be 1 or more; got 0.");
  std::vector<bool> is_categorical(x.columns());
  for (const Index column : plan.categorical) {
    require(column < x.columns(), "A categorical column must be below ", x.columns(), "; got ",
            column, ".");
    is_categorical[column] = true;
  }
  std::vector<double> row_weights;
  if (!weights.empty()) {
    for (const Index row : rows) row_weights.push_back(weights[row]);
  }

  // Neighbouring columns share cache lines, so a few are copied out at a time.
  constexpr std::size_t values_at_once = 1 << 20;
  const std::size_t at_once = std::clamp<std::size_t>(values_at_once / (rows.size() + 1), 2, 8);
  const std::size_t threads = rows.size() * x.columns() < 50'000 ? 1 : run.threads();
  std::vector<std::vector<FittedColumn>> parts((x.columns() + at_once - 1) / at_once);
  std::vector<PlanFitter> workspaces(threads);
  run.parallel_for(parts.size(), threads, [&](std::size_t part, std::size_t worker) {
    const std::size_t first = part * at_once;
    const std::size_t count = std::min(at_once, x.columns() - first);
    double* const raw = workspaces[worker].transposed.reserve(count * rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto values = x.row(rows[i]).values.subspan(first, count);
      for (std::size_t c = 0; c < count; ++c) raw[c * rows.size() + i] = values[c];
    }
    for (std::size_t c = 0; c < count; ++c) {
      workspaces[worker].fit(plan, static_cast<Index>(first + c), is_categorical[first + c],
                             {{raw + c * rows.size(), rows.size()}, row_weights}, parts[part]);
    }
  });
  std::vector<FittedColumn> columns;
  for (const auto& part : parts) columns.insert(columns.end(), part.begin(), part.end());
  return columns;
}

void transform_rows(const DataView& x, std::span<const Index> rows,
                    std::span<const OutputColumn> columns, StoredRows& out) {
  out.indices.clear();
  out.row_starts.assign(x.is_sparse() ? 1 : 0, 0);
  out.values.resize(x.is_sparse() ? 0 : rows.size() * columns.size());
  if (!x.is_sparse()) return transform_rows(x.dense(), rows, columns, out.values.data());
  std::vector<Index> first_output(x.columns() + 1);
  for (const OutputColumn& output : columns) ++first_output[output.source + 1];
  std::partial_sum(first_output.begin(), first_output.end(), first_output.begin());
  for (const Index i : rows) {
    const auto [sources, values] = x.row(i);
    for (std::size_t k = 0; k < values.size(); ++k) {
      for (Index j = first_output[sources[k]]; j < first_output[sources[k] + 1]; ++j) {
        out.indices.push_back(j);
        out.values.push_back(columns[j](values[k]));
      }
    }
    out.row_starts.push_back(std::ssize(out.values));
  }
}

void transform_rows(MatrixView x, std::span<const Index> rows,
                    std::span<const OutputColumn> columns, double* out) {
  for (const Index row : rows) {
    const auto values = x.row(row);
    for (const OutputColumn& column : columns) *out++ = column(values[column.source]);
  }
}

}  // namespace swarmsvm

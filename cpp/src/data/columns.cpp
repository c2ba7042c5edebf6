#include "data/columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "data/eigen_views.hpp"
#include "data/validation.hpp"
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

/// Fits steps one after another to one column, folding each into the column's output.
class ColumnFitter {
 public:
  ColumnFitter(OutputColumn output, std::span<const double> raw, std::span<const double> weights)
      : output_(output), raw_(raw), weights_(weights) {}

  void apply(std::span<const ColumnStep> steps) {
    for (const ColumnStep& step : steps) {
      collect_present();
      // A scaler that sees no value makes every value missing.
      if (present_.empty() && !std::holds_alternative<Impute>(step))
        output_.shift = std::numeric_limits<double>::quiet_NaN();
      std::visit([this](const auto& s) { fit(s); }, step);
    }
  }

  void append_to(std::vector<FittedColumn>& columns) {
    if (is_dropped_) return;
    collect_present();
    const auto values = as_array(present_);
    const double mean = present_.empty() ? 0 : values.mean();
    columns.push_back({output_, mean, present_.empty() ? 0 : (values - mean).square().mean()});
  }

 private:
  void collect_present() {
    present_.resize(raw_.size());
    present_weights_.resize(raw_.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < raw_.size(); ++i) {
      present_[count] = output_(raw_[i]);
      present_weights_[count] = weight_of(weights_, i);
      count += static_cast<std::size_t>(!std::isnan(present_[count]));
    }
    present_.resize(count);
    present_weights_.resize(count);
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
    auto weights = as_array(present_weights_);
    if (!step.uses_weights) weights = 1;
    const double total = weights.sum();
    const double mean = (weights * as_array(present_)).sum() / total;
    const double variance = (weights * (as_array(present_) - mean).square()).sum() / total;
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
  std::span<const double> raw_;
  std::span<const double> weights_;
  std::vector<double> present_;
  std::vector<double> present_weights_;
  bool is_dropped_ = false;
};

std::vector<double> kept_categories(std::vector<double> codes, std::size_t limit) {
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

}  // namespace

std::vector<FittedColumn> fit_columns(MatrixView x, const Preprocessing& plan,
                                      std::span<const Index> rows, std::span<const double> weights,
                                      Run& run) {
  require(plan.max_categories >= 1, "max_categories must be 1 or more; got 0.");
  std::vector<bool> is_categorical(x.columns);
  for (const Index column : plan.categorical) {
    require(column < x.columns, "A categorical column must be below ", x.columns, "; got ", column,
            ".");
    is_categorical[column] = true;
  }
  std::vector<double> row_weights;
  if (!weights.empty()) {
    for (const Index row : rows) row_weights.push_back(weights[row]);
  }

  std::vector<FittedColumn> columns;
  std::vector<double> raw(rows.size());
  for (Index source = 0; source < x.columns; ++source) {
    run.poll();
    std::ranges::transform(rows, raw.begin(), [&](Index row) { return x.row(row)[source]; });
    require(!as_array(raw).isInf().any(), "Input X contains infinity, in column ", source, ".");
    const auto fit = [&](double category, std::span<const ColumnStep> first_steps) {
      ColumnFitter fitter({.source = source, .category = static_cast<std::int32_t>(category)}, raw,
                          row_weights);
      fitter.apply(first_steps);
      fitter.apply(plan.final_steps);
      fitter.append_to(columns);
    };
    if (is_categorical[source]) {
      for (const double category : kept_categories(raw, plan.max_categories)) fit(category, {});
    } else {
      fit(-1, plan.numeric_steps);
    }
  }
  return columns;
}

void transform_rows(MatrixView x, std::span<const Index> rows,
                    std::span<const OutputColumn> columns, double* out) {
  for (const Index row : rows) {
    const auto values = x.row(row);
    for (const OutputColumn& column : columns) *out++ = column(values[column.source]);
  }
}

}  // namespace swarmsvm

// The public fits: from checked data to machines, and from those to a model.
#include <algorithm>

#include "data/eigen_views.hpp"
#include "data/validation.hpp"
#include "models/merged_rows.hpp"
#include "models/svm_options.hpp"
#include "models/voting.hpp"
#include "runtime/checks.hpp"
#include "runtime/machine.hpp"

namespace swarmsvm {
namespace {

void check_data(const DataView& x, std::span<const double> weights) {
  check_shape(x);
  check_values(x);
  check_weights(weights, x.rows());
}

/// Also lists the classes that take part in the solution.
TrainingSet gather_classes(std::span<const Index> labels, std::span<const double> weights,
                           const SvmOptions& options, std::size_t classes, SvmSolution& solution) {
  std::vector<double> sizes(classes);
  std::vector<std::vector<Index>> rows(classes);
  for (Index i = 0; i < labels.size(); ++i) {
    if (weight_of(weights, i) == 0) continue;
    ++sizes[labels[i]];
    rows[labels[i]].push_back(i);
  }
  const std::vector<double> factors = class_factors(options, sizes);
  TrainingSet set{SvmTask::classification, {}, {}};
  for (Index c = 0; c < classes; ++c) {
    if (rows[c].empty() || factors[c] == 0) continue;
    solution.classes.push_back(c);
    solution.class_weights.push_back(factors[c]);
    set.rows_of_class.push_back(std::move(rows[c]));
  }
  check_class_count(solution.classes.size());
  for (Index i = 0; i < labels.size(); ++i)
    set.costs.push_back(weight_of(weights, i) * factors[labels[i]]);
  return set;
}

TrainingSet gather_rows(SvmTask task, std::size_t rows, std::span<const double> weights) {
  TrainingSet set{task, {all_indices(rows)}, std::vector<double>(rows, 1.0)};
  std::ranges::copy(weights, set.costs.begin());
  std::erase_if(set.rows_of_class[0], [&](Index i) { return set.costs[i] == 0; });
  require(!set.rows_of_class[0].empty(),
          "Every row has zero weight: sample_weight must leave one.");
  return set;
}

double overall_variance(const DataView& x) {
  const auto values = as_array(x.values());
  const double count = static_cast<double>(x.rows()) * static_cast<double>(x.columns());
  const double mean = values.sum() / count;
  const double zeros = count - static_cast<double>(values.size());
  return ((values - mean).square().sum() + zeros * mean * mean) / count;
}

/// The solver's linear kernel is centred; this moves the biases back to the data's own origin.
void uncenter(const DataView& x, std::span<const double> center, std::span<MachineFit> fits) {
  // The terms of a machine sum to zero, so any constant may be left out of every row's product.
  std::vector<double> products(x.rows());
  for (std::size_t i = 0; i < x.rows(); ++i) {
    const DataView::Row row = x.row(i);
    products[i] = x.is_sparse()
                      ? dot(row, center)
                      : ((as_array(row.values) - as_array(center)) * as_array(center)).sum();
  }
  for (MachineFit& fit : fits) {
    const auto& [rows, weights] = fit.machine.terms;
    for (std::size_t j = 0; j < rows.size(); ++j)
      fit.machine.bias -= weights[j] * products[rows[j]];
  }
}

void store_vectors(const DataView& x, SvmSolution& solution) {
  std::size_t size = 0;
  for (const Index i : solution.support) size += x.row(i).values.size();
  solution.support_vectors.reserve(size);
  if (x.is_sparse()) solution.support_row_starts = {0};
  for (const Index i : solution.support) {
    const auto [indices, values] = x.row(i);
    solution.support_vectors.insert(solution.support_vectors.end(), values.begin(), values.end());
    if (!x.is_sparse()) continue;
    solution.support_indices.insert(solution.support_indices.end(), indices,
                                    indices + values.size());
    solution.support_row_starts.push_back(std::ssize(solution.support_vectors));
  }
}

void store_coefficients(const TrainingSet& set, std::span<const MachineFit> fits,
                        SvmSolution& solution) {
  std::vector<bool> is_support(set.costs.size());
  for (const MachineFit& fit : fits) {
    for (const Index row : fit.machine.terms.rows) is_support[row] = true;
  }
  std::vector<std::size_t> position(is_support.size());
  for (const auto& rows : set.rows_of_class) {
    solution.support_per_class.push_back(0);
    for (const Index row : rows) {
      if (!is_support[row]) continue;
      position[row] = solution.support.size();
      solution.support.push_back(row);
      ++solution.support_per_class.back();
    }
  }
  const std::size_t count = solution.support.size();
  const std::size_t classes = std::max<std::size_t>(set.rows_of_class.size(), 2);
  solution.coefficients.assign((classes - 1) * count, 0.0);
  const auto pairs = class_pairs(classes);
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    const auto& [rows, weights] = fits[p].machine.terms;
    for (std::size_t j = 0; j < rows.size(); ++j) {
      const std::size_t against = weights[j] > 0 ? pairs[p].second - 1 : pairs[p].first;
      solution.coefficients[against * count + position[rows[j]]] = weights[j];
    }
  }
}

std::vector<MachineFit> fit_on_kernel(const DataView& x, const TrainingSet& set,
                                      const Kernel& kernel, const SvmOptions& options,
                                      const Execution& execution) {
  const bool is_linear = kernel.type == KernelType::linear;
  // The multipliers of one class do not sum to zero, so there the origin matters.
  const bool keeps_origin = is_linear && set.task == SvmTask::one_class;
  Run run(execution);
  KernelSpace space;
  space.assign(x, keeps_origin ? kPlainDot : kernel);
  // Calibration must leave out rows, not groups of equal ones: without a whole group, the same
  // point in another class would win there.
  if (space.is_precomputed() || options.probability) return fit_machines(space, set, options, run);
  const MergedRows merged(x, set);
  std::vector<MachineFit> fits = fit_machines(space, merged.set(), options, run);
  for (MachineFit& fit : fits) merged.spread(fit);
  if (is_linear && !keeps_origin) uncenter(x, space.layout().center, fits);
  return fits;
}

SvmModel fit_model(const DataView& x, const TrainingSet& set, const SvmOptions& options,
                   SvmSolution solution, const Execution& execution) {
  const bool is_precomputed = options.kernel.type == KernelType::precomputed;
  const auto k = static_cast<double>(set.rows_of_class.size());
  require_memory(solver_bytes(x.rows(), is_precomputed ? 0 : x.values().size() / x.rows()) +
                     32 * k * static_cast<double>(x.rows()) + 100 * k * k +
                     50 * static_cast<double>(x.columns()),
                 "This fit", "Use fewer rows, features or classes.");
  const bool needs_variance = options.kernel.gamma_rule == GammaRule::scale && !is_precomputed;
  solution.task = set.task;
  solution.features = x.columns();
  solution.kernel =
      resolve_gamma(options.kernel, x.columns(), needs_variance ? overall_variance(x) : 0);
  const std::vector<MachineFit> fits = fit_on_kernel(x, set, solution.kernel, options, execution);

  solution.tolerance = options.tolerance;
  for (const MachineFit& fit : fits) {
    solution.intercepts.push_back(fit.machine.bias);
    solution.iterations.push_back(fit.outcome.steps);
    solution.termination = std::max(solution.termination, fit.outcome.termination);
    solution.float32_error = std::max(solution.float32_error, fit.float32_error);
    if (options.probability && set.task == SvmTask::classification) {
      solution.sigmoid_slopes.push_back(fit.sigmoid.slope);
      solution.sigmoid_offsets.push_back(fit.sigmoid.offset);
    }
  }
  store_coefficients(set, fits, solution);
  if (!is_precomputed) store_vectors(x, solution);
  return SvmModel(std::move(solution));
}

}  // namespace

SvmModel fit_svc(const DataView& x, std::span<const Index> labels, const SvmOptions& options,
                 std::span<const double> weights, const Execution& execution) {
  check_data(x, weights);
  const std::size_t classes = check_labels(labels, x.rows());
  check_options(options, classes);
  SvmSolution solution;
  const TrainingSet set = gather_classes(labels, weights, options, classes, solution);
  return fit_model(x, set, options, std::move(solution), execution);
}

SvmModel fit_svr(const DataView& x, std::span<const double> targets, const SvmOptions& options,
                 std::span<const double> weights, const Execution& execution) {
  check_data(x, weights);
  check_targets(targets, x.rows());
  check_options(options, 0);
  TrainingSet set = gather_rows(SvmTask::regression, x.rows(), weights);
  set.targets = targets;
  return fit_model(x, set, options, {}, execution);
}

SvmModel fit_one_class(const DataView& x, const SvmOptions& options,
                       std::span<const double> weights, const Execution& execution) {
  check_data(x, weights);
  SvmOptions with_nu = options;
  with_nu.nu = options.nu.value_or(0.5);
  check_options(with_nu, 0);
  return fit_model(x, gather_rows(SvmTask::one_class, x.rows(), weights), with_nu, {}, execution);
}

}  // namespace swarmsvm

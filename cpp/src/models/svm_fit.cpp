// The public fits: from checked data to machines, and from those to a model.
#include <algorithm>
#include <optional>

#include "data/eigen_views.hpp"
#include "data/row_lists.hpp"
#include "data/rows.hpp"
#include "data/validation.hpp"
#include "models/merged_rows.hpp"
#include "models/svm_options.hpp"
#include "models/voting.hpp"
#include "runtime/checks.hpp"
#include "runtime/machine.hpp"

namespace swarmsvm {
namespace {

TrainingSet gather_rows(SvmTask task, std::size_t rows, std::span<const double> weights) {
  TrainingSet set{task, {all_indices(rows)}, std::vector<double>(rows, 1.0)};
  std::ranges::copy(weights, set.costs.begin());
  std::erase_if(set.rows_of_class[0], [&](Index i) { return set.costs[i] == 0; });
  require(!set.rows_of_class[0].empty(),
          "Every row has zero weight: sample_weight must leave one.");
  return set;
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
  StoredRows rows;
  rows.assign(x, solution.support);
  solution.support_vectors = std::move(rows.values);
  solution.support_row_starts = std::move(rows.row_starts);
  solution.support_indices = std::move(rows.indices);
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
  space.assign(x, keeps_origin ? kPlainDot : kernel, Passes(run));
  // Calibration must leave out rows, not groups of equal ones: without a whole group, the same
  // point in another class would win there.
  std::optional<MergedRows> merged;
  if (!space.is_precomputed() && !options.probability) merged.emplace(x, set);
  std::vector<MachineFit> fits =
      MachineTrainer().fit(space, merged ? merged->set() : set, options, run);
  if (merged) {
    for (MachineFit& fit : fits) merged->spread(fit);
  }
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
  solution.task = set.task;
  solution.features = x.columns();
  solution.kernel = resolve_gamma(options.kernel, x);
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
  check_training_rows(x, weights);
  const std::size_t classes = check_labels(labels, x.rows());
  check_options(options, classes);
  Classes present =
      gather_classes(labels, classes, weights, {options.class_weights, options.balance_classes});
  SvmSolution solution;
  solution.classes = std::move(present.labels);
  solution.class_weights = std::move(present.factors);
  const TrainingSet set{SvmTask::classification, std::move(present.rows), std::move(present.costs)};
  return fit_model(x, set, options, std::move(solution), execution);
}

SvmModel fit_svr(const DataView& x, std::span<const double> targets, const SvmOptions& options,
                 std::span<const double> weights, const Execution& execution) {
  check_training_rows(x, weights);
  check_targets(targets, x.rows());
  check_options(options, 0);
  TrainingSet set = gather_rows(SvmTask::regression, x.rows(), weights);
  set.targets = targets;
  return fit_model(x, set, options, {}, execution);
}

SvmModel fit_one_class(const DataView& x, const SvmOptions& options,
                       std::span<const double> weights, const Execution& execution) {
  check_training_rows(x, weights);
  SvmOptions with_nu = options;
  with_nu.nu = options.nu.value_or(0.5);
  check_options(with_nu, 0);
  return fit_model(x, gather_rows(SvmTask::one_class, x.rows(), weights), with_nu, {}, execution);
}

}  // namespace swarmsvm

#include "models/falk/local_fit.hpp"

#include <algorithm>
#include <utility>

namespace swarmsvm::falk {
FalkOptions resolve_gamma(FalkOptions options, const DataView& x) {
  Kernel& kernel = options.svm.kernel;
  options.has_local_gamma = options.has_local_gamma && kernel.type == KernelType::rbf;
  const bool is_unused = options.has_local_gamma || kernel.type == KernelType::linear;
  kernel = is_unused ? swarmsvm::resolve_gamma(kernel, x.columns(), 0)
                     : swarmsvm::resolve_gamma(kernel, x);
  return options;
}

void LocalFitter::store(std::span<const MachineFit> fits, const FalkOptions& options,
                        LocalFit& fit) const {
  LocalSvm& model = fit.model;
  std::vector<Index> position(rows_.point_of_row().size());
  for (const MachineFit& machine : fits) {
    for (const Index row : machine.machine.terms.rows) position[row] = 1;
  }
  for (std::size_t row = 0; row < position.size(); ++row) {
    if (position[row] == 0) continue;
    position[row] = static_cast<Index>(model.support.size());
    model.support.push_back(rows_.point_of_row()[row]);
  }
  auto& [values, starts, indices] = model.coefficients;
  std::vector<std::pair<Index, double>> terms;
  for (const MachineFit& machine : fits) {
    const auto& [rows, weights] = machine.machine.terms;
    double intercept = machine.machine.bias;
    terms.clear();
    for (std::size_t j = 0; j < rows.size(); ++j) {
      terms.emplace_back(position[rows[j]], weights[j]);
      // The weights sum to zero, so x'z = (|z|^2 - |x - z|^2) / 2 gives the same sum.
      if (options.svm.kernel.type == KernelType::linear)
        intercept += weights[j] * rows_.space().diagonal(rows[j]) / 2;
    }
    std::ranges::sort(terms);
    for (const auto& [index, weight] : terms) {
      indices.push_back(index);
      values.push_back(weight);
    }
    starts.push_back(std::ssize(values));
    model.intercepts.push_back(intercept);
    fit.outcome = {std::max(fit.outcome.termination, machine.outcome.termination),
                   std::max(fit.outcome.steps, machine.outcome.steps)};
    if (!options.svm.probability) continue;
    model.sigmoid_slopes.push_back(machine.sigmoid.slope);
    model.sigmoid_offsets.push_back(machine.sigmoid.offset);
  }
}

LocalFit LocalFitter::fit(const Sites& sites, std::span<const Index> points,
                          const FalkOptions& options, Run& run) {
  LocalFit fit;
  fit.model.coefficients.row_starts = {0};
  TrainingSet set = rows_.list(sites, points, options.svm.probability, fit.model);
  if (set.rows_of_class.size() == 1) return fit;
  balance_costs(set, options.balance);
  fit.model.gamma = rows_.make_space(sites, options);
  store(trainer_.fit(rows_.space(), set, options.svm, run), options, fit);
  return fit;
}

}  // namespace swarmsvm::falk

// fit_twin: from checked data to the planes of each pair, and from those to a model.
#include <algorithm>
#include <cmath>

#include "data/eigen_views.hpp"
#include "data/validation.hpp"
#include "models/classes.hpp"
#include "models/twin/pair.hpp"
#include "models/voting.hpp"
#include "runtime/machine.hpp"

namespace swarmsvm {
namespace {

/// Pairs are fitted side by side while they need less than this together.
constexpr double kParallelBytes = 1024 * kMegabyte;

struct PairFit {
  std::vector<Index> basis;
  std::array<twin::HalfPlanes, 2> halves;
};

std::vector<PairFit> fit_pairs(const twin::Source& source, const Classes& classes,
                               const TwinOptions& options, double pair_bytes, Run& run) {
  const auto pairs = class_pairs(classes.labels.size());
  std::vector<PairFit> fits(pairs.size());
  const bool shares_out = pairs.size() >= 2 * run.threads() &&
                          pair_bytes * static_cast<double>(run.threads()) <= kParallelBytes;
  run.parallel_for(
      pairs.size(), shares_out ? run.threads() : 1, [&](std::size_t p, std::size_t /*worker*/) {
        const twin::Pair pair(source, classes.rows[pairs[p].second], classes.rows[pairs[p].first],
                              classes.costs, options, std::ranges::max(options.c), run);
        fits[p].basis.assign(pair.rows().basis().begin(), pair.rows().basis().end());
        // The squared loss is all products, which have threads of their own.
        const bool has_sweeps =
            options.loss == TwinLoss::hinge || pair.rows().form() == twin::Form::sparse;
        run.parallel_for(2, has_sweeps ? pair.useful_threads() : 1,
                         [&](std::size_t half, std::size_t /*worker*/) {
                           twin::Multipliers multipliers;
                           fits[p].halves[half] =
                               pair.solve(half, options.c[half], multipliers, run);
                         });
      });
  return fits;
}

/// Lists the rows of all bases by class, and returns each one's position among them.
std::vector<Index> store_basis(const DataView& x, const Classes& classes,
                               std::span<const PairFit> fits, TwinSolution& solution) {
  std::vector<Index> position(x.rows());
  for (const PairFit& fit : fits) {
    for (const Index row : fit.basis) position[row] = 1;
  }
  // A pair lists its later class first, and a sparse row ascends.
  for (std::size_t c = classes.rows.size(); c-- > 0;) {
    for (const Index row : classes.rows[c]) {
      if (position[row] == 0) continue;
      position[row] = static_cast<Index>(solution.basis.size());
      solution.basis.push_back(row);
    }
  }
  solution.basis_vectors.assign(x, solution.basis);
  solution.weights.row_starts = {0};
  return position;
}

void store_planes(const twin::Source& source, const Classes& classes, std::span<const PairFit> fits,
                  TwinSolution& solution) {
  const std::vector<Index> position = source.weighs_features()
                                          ? std::vector<Index>()
                                          : store_basis(source.data(), classes, fits, solution);
  const auto append = [](auto& all, const auto& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  StoredRows& stored = solution.weights;
  for (const auto& [basis, halves] : fits) {
    for (const twin::HalfPlanes& half : halves) {
      append(solution.scales, half.scales);
      append(solution.iterations, half.sweeps);
      solution.termination = std::max(solution.termination, half.termination);
      solution.raised_ridge = solution.raised_ridge || half.raised_ridge;
      solution.has_equal_means = solution.has_equal_means || half.vanishes;
      for (const auto& [weights, bias, length] : half.planes) {
        solution.biases.push_back(bias);
        append(stored.values, weights);
        if (position.empty()) continue;
        for (const Index row : basis) stored.indices.push_back(position[row]);
        stored.row_starts.push_back(std::ssize(stored.values));
        if (source.is_linear()) continue;
        // w'Kw is at most sum |w| times the largest residual, which is about 1.
        const double norm = std::sqrt(as_array(weights).abs().sum());
        solution.float32_error = std::max(
            solution.float32_error, source.space().rounding_error<float>(basis, weights, norm));
      }
    }
  }
}

}  // namespace

TwinModel fit_twin(const DataView& x, std::span<const Index> labels, const TwinOptions& options,
                   std::span<const double> weights, const Execution& execution) {
  check_training_rows(x, weights);
  const std::size_t count = check_labels(labels, x.rows());
  twin::check_options(options, count);
  const Classes classes =
      gather_classes(labels, count, weights, {options.class_weights, options.balance_classes});
  const std::size_t largest = twin::largest_pair(classes.rows);
  const double pair_bytes = twin::pair_bytes(x, options, largest);
  const bool is_linear = options.kernel.type == KernelType::linear;
  const auto planes =
      static_cast<double>(options.directions * classes.rows.size() * (classes.rows.size() - 1));
  const std::size_t plane_size =
      is_linear && !x.is_sparse()
          ? x.columns()
          : std::min(largest, is_linear ? x.columns()
                                        : std::max(options.basis_size, TwinOptions::kMaxFullBasis));
  require_memory(pair_bytes + 40 * planes * static_cast<double>(plane_size + 10), "This fit",
                 is_linear ? "Use fewer rows, features or classes." : "Lower n_basis.");

  TwinOptions resolved = options;
  resolved.kernel =
      is_linear ? resolve_gamma(options.kernel, x.columns(), 0) : resolve_gamma(options.kernel, x);
  Run run(execution);
  twin::Source source;
  source.assign(x, resolved, largest, Passes(run));
  TwinSolution solution;
  solution.kernel = resolved.kernel;
  solution.features = x.columns();
  solution.classes = classes.labels;
  solution.directions = options.directions;
  solution.tolerance = options.tolerance;
  store_planes(source, classes, fit_pairs(source, classes, resolved, pair_bytes, run), solution);
  return TwinModel(std::move(solution));
}

}  // namespace swarmsvm

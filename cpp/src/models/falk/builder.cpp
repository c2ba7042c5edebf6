#include "models/falk/builder.hpp"

#include <algorithm>

#include "data/row_lists.hpp"
#include "data/validation.hpp"
#include "runtime/machine.hpp"

namespace swarmsvm {
namespace {

Classes check_and_gather(const DataView& x, std::span<const Index> labels,
                         std::span<const double> weights, std::span<const FalkOptions> candidates) {
  check_training_rows(x, weights);
  const std::size_t count = check_labels(labels, x.rows());
  std::size_t neighbors = 0;
  for (const FalkOptions& options : candidates) {
    falk::check_options(options, count);
    neighbors = std::max(neighbors, std::min(options.neighbors, x.rows()));
  }
  require_memory(solver_bytes(neighbors, x.values().size() / x.rows()) +
                     20 * static_cast<double>(x.values().size()) +
                     300 * static_cast<double>(x.rows()) + 100 * static_cast<double>(x.columns()),
                 "This fit", "Use fewer rows or features.");
  const SvmOptions& svm = candidates[0].svm;
  return gather_classes(labels, count, weights, {svm.class_weights, svm.balance_classes});
}

/// A neighbourhood has a machine for each pair of its classes, with two terms or more.
void require_room_for_machines(const falk::Sites& sites, const falk::Cover& cover) {
  constexpr std::size_t few_classes = 20;
  constexpr double bytes_per_machine = 100;
  if (sites.class_count <= few_classes) return;
  double machines = 0;
  for (const auto& neighborhood : cover.neighborhoods) {
    std::vector<bool> is_present(sites.class_count);
    for (const Index point : neighborhood) {
      for (const auto& entry : sites.at(point)) is_present[entry.label] = true;
    }
    const auto present =
        static_cast<double>(std::count(is_present.begin(), is_present.end(), true));
    machines += present * (present - 1) / 2;
  }
  require_memory(bytes_per_machine * machines, "This fit", "Lower n_neighbors, or merge classes.");
}

/// Leaves the centres and the support vectors.
void drop_other_points(FalkSolution& solution) {
  const DataView all = solution.points.view(solution.features);
  std::vector<Index> position(all.rows());
  const auto visit = [&](auto use) {
    std::ranges::for_each(solution.center_points, use);
    for (LocalSvm& model : solution.models) std::ranges::for_each(model.support, use);
  };
  visit([&](Index point) { position[point] = 1; });
  std::vector<Index> kept;
  for (Index point = 0; point < position.size(); ++point) {
    if (position[point] == 0) continue;
    position[point] = static_cast<Index>(kept.size());
    kept.push_back(point);
  }
  visit([&](Index& point) { point = position[point]; });
  StoredRows rows;
  rows.assign(all, kept);
  solution.points = std::move(rows);
}

}  // namespace

FalkBuilder::FalkBuilder(const DataView& x, std::span<const Index> labels,
                         std::span<const double> weights, std::span<const FalkOptions> candidates,
                         Run& run)
    : classes(check_and_gather(x, labels, weights, candidates)), sites(x, classes, run) {}

const Neighbors& FalkBuilder::index(const Kernel& kernel, Run& run) {
  if (!index_) index_ = Neighbors::make(sites.view(), kernel, run);
  return *index_;
}

FalkModel FalkBuilder::build(const FalkOptions& options, Run& run) && {
  const bool is_global = options.neighbors >= sites.rows;
  falk::Cover cover(sites, is_global ? nullptr : &index(options.svm.kernel, run), options.neighbors,
                    run);
  require_room_for_machines(sites, cover);
  FalkSolution solution;
  solution.kernel = options.svm.kernel;
  solution.features = sites.features;
  solution.classes = classes.labels;
  solution.has_probabilities = options.svm.probability;
  solution.center_points = cover.centers();
  for (const Index point : solution.center_points)
    solution.centers.push_back(sites.first_rows[point]);

  const std::size_t count = cover.neighborhoods.size();
  solution.models.resize(count);
  std::vector<SolverOutcome> outcomes(count);
  std::vector<falk::LocalFitter> fitters(std::min(run.threads(), count));
  FalkOptions shared = options;
  shared.svm.cache_megabytes /= static_cast<double>(fitters.size());
  // Neighbourhoods that overlap follow each other, and find their rows in the cache.
  std::vector<Index> order;
  for (const Index point : is_global ? std::span<const Index>() : index_->by_place()) {
    const Index home = cover.home_of_point[point];
    if (solution.center_points[home] == point) order.push_back(home);
  }
  if (order.empty()) order = all_indices(count);
  run.parallel_for(count, [&](std::size_t item, std::size_t worker) {
    const Index m = order[item];
    falk::LocalFit fit = fitters[worker].fit(sites, cover.neighborhoods[m], shared, run);
    solution.models[m] = std::move(fit.model);
    outcomes[m] = fit.outcome;
  });
  for (const auto [termination, steps] : outcomes) {
    solution.termination = std::max(solution.termination, termination);
    solution.iterations = std::max(solution.iterations, steps);
  }

  solution.points = std::move(sites.points);  // The index's view of them stays valid.
  if (options.route == FalkRoute::neighbor && count > 1) {
    solution.model_of_point = std::move(cover.home_of_point);
  } else {
    index_.reset();
    drop_other_points(solution);
  }
  return {std::move(solution), std::move(index_)};
}

FalkModel fit_falk(const DataView& x, std::span<const Index> labels, const FalkOptions& options,
                   std::span<const double> weights, const Execution& execution) {
  Run run(execution);
  FalkBuilder builder(x, labels, weights, {&options, 1}, run);
  return std::move(builder).build(falk::resolve_gamma(options, x), run);
}

}  // namespace swarmsvm

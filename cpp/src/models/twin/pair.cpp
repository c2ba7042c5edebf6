#include "models/twin/pair.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "data/eigen_views.hpp"
#include "kernels/kernel_rows.hpp"
#include "models/classes.hpp"
#include "runtime/checks.hpp"

namespace swarmsvm::twin {
namespace {

/// Stands for the infinite distance from a plane without a direction.
constexpr double kFar = 1e100;

constexpr double kMaxDirections = 1000;

}  // namespace

void check_options(const TwinOptions& options, std::size_t classes) {
  check_kernel(options.kernel);
  require(options.kernel.type != KernelType::precomputed,
          "A twin SVM takes no precomputed kernel.");
  require_positive("C1", options.c[0]);
  require_positive("C2", options.c[1]);
  for (const double ridge : options.ridge) require_positive("ridge", ridge);
  require_between("n_directions", static_cast<double>(options.directions), 1,
                  options.family == TwinFamily::projections ? kMaxDirections : 1);
  require_positive("tol", options.tolerance);
  require(options.max_iterations == -1 || options.max_iterations > 0,
          "max_iter must be -1 (no limit) or above 0; got ", options.max_iterations, ".");
  check_class_weights(options.class_weights, classes);
}

std::size_t largest_pair(std::span<const std::vector<Index>> rows_of_class) {
  std::vector<std::size_t> sizes;
  for (const auto& rows : rows_of_class) sizes.push_back(rows.size());
  std::ranges::sort(sizes, std::greater{});
  return sizes[0] + sizes[1];
}

void add_residuals(std::vector<double>& distances, std::span<const double> residuals,
                   double scale) {
  if (distances.empty()) {
    distances.resize(residuals.size());
    as_array(distances) = scale * as_array(residuals).abs();
  } else {
    as_array(distances) =
        (as_array(distances).square() + (scale * as_array(residuals)).square()).sqrt();
  }
}

void cast_votes(Ballot& ballot, ClassPair pair, std::span<const double> positive_distances,
                std::span<const double> negative_distances) {
  const Eigen::ArrayXd values = as_array(positive_distances) - as_array(negative_distances) +
                                std::numeric_limits<double>::min();
  ballot.add(pair, values.data());
}

Pair::Pair(const Source& source, std::span<const Index> positives, std::span<const Index> negatives,
           std::span<const double> costs, const TwinOptions& options, double largest_c, Run& run)
    : source_(source), options_(options) {
  rows_.assign(source, positives, negatives, costs, options, largest_c, run);
  // Large products have threads of their own, which stay busy however uneven the halves are.
  const std::size_t side = rows_.form() == Form::tall ? rows_.width() : rows_.size() / 2;
  run.parallel_for(2, side < 400 ? useful_threads() : 1,
                   [&](std::size_t half, std::size_t /*worker*/) {
                     halves_[half] = Half::make(problem_of(half), {}, run);
                   });
  if (!problem_of(0).needs_lengths()) rows_.drop_gram();
}

/// Under a few milliseconds, a thread that has to wait for a core costs more than it can save.
std::size_t Pair::useful_threads() const {
  const std::size_t width = rows_.form() == Form::tall ? rows_.width() : rows_.size();
  return rows_.size() * (width + 20) < 150'000 ? 1 : 2;
}

double Pair::bytes() const { return rows_.bytes() + halves_[0]->bytes() + halves_[1]->bytes(); }

HalfProblem Pair::problem_of(std::size_t half) const {
  const std::array<RowRange, 2> ranges = {
      {{0, rows_.positives()}, {rows_.positives(), rows_.size() - rows_.positives()}}};
  return {rows_, ranges[half], ranges[1 - half], options_.ridge[half], options_};
}

HalfPlanes Pair::solve(std::size_t half, double c, Multipliers& multipliers, Run& run) const {
  const HalfProblem problem = problem_of(half);
  HalfPlanes result;
  std::vector<Plane>& planes = result.planes;
  HalfFit fit = halves_[half]->solve(c, multipliers, run);
  const Plane zero{std::vector<double>(fit.plane.weights.size())};
  result.vanishes = !problem.has_bias() && fit.plane.length == 0;
  const std::size_t most = rows_.form() == Form::tall ? rows_.width() : rows_.size();
  while (planes.empty() || fit.plane.length > 1e-9 * planes[0].length) {
    result.sweeps.push_back(fit.outcome.sweeps);
    result.termination = std::max(result.termination, fit.outcome.termination);
    result.raised_ridge = result.raised_ridge || fit.raised_ridge;
    planes.push_back(std::move(fit.plane));
    if (result.vanishes || planes.size() == std::min(options_.directions, most)) break;
    Multipliers fresh;
    fit = Half::make(problem, planes, run)->solve(c, fresh, run);
  }
  planes.resize(options_.directions, zero);
  result.sweeps.resize(options_.directions);

  // The papers put the negative class on the negative side.
  const bool turns = problem.has_bias() == (half == 0);
  for (Plane& plane : planes) {
    plane = rows_.finish(std::move(plane));
    as_array(plane.weights) *= turns ? -1 : 1;
    plane.bias *= turns ? -1 : 1;
    require(as_array(plane.weights).allFinite() && std::isfinite(plane.bias),
            "The weights are not finite. Scale the features, lower C1 and C2, or raise ridge.");
    result.scales.push_back(options_.is_geometric ? scale_of(plane, run) : 1);
  }
  // Both halves vanish together, and then every row goes to the heavier class.
  const auto weight = [&](RowRange range) { return as_array(problem.costs(range)).sum(); };
  if (result.vanishes && weight(problem.own) < weight(problem.other)) planes[0].bias = 1;
  if (result.vanishes) result.scales[0] = 1;
  return result;
}

/// 1 / the length of the plane's normal in the kernel's feature space.
double Pair::scale_of(const Plane& plane, Run& run) const {
  double length = plane.length;
  if (!source_.is_linear()) {
    const auto basis = rows_.basis();
    KernelRows<double> kernel;
    kernel.assign(source_.space(), basis, basis, 0);
    RowWeights terms;
    terms.assign(basis.size(), std::identity{}, [&](Index i) { return plane.weights[i]; });
    std::vector<double> sums(compute::padded(basis.size()));
    kernel.add_rows(terms, sums, run);
    sums.resize(basis.size());
    length = std::sqrt(std::abs((as_array(sums) * as_array(plane.weights)).sum()));
  }
  return std::min(1 / length, kFar);
}

}  // namespace swarmsvm::twin

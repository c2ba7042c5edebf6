#include "models/svc_problem.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/checks.hpp"

namespace swarmsvm {

void check_options(const SvmOptions& options, std::size_t classes) {
  check_kernel(options.kernel);
  require(options.c > 0, "C must be a number above 0; got ", options.c, ".");
  require_positive("tol", options.tolerance);
  require_positive("cache_size", options.cache_megabytes);
  require(options.max_iterations >= -1, "max_iter must be -1 (no limit) or more; got ",
          options.max_iterations, ".");
  require(options.class_weights.empty() || options.class_weights.size() >= classes,
          "class_weight must have a value for each of the ", classes, " classes; got ",
          options.class_weights.size(), ".");
  for (const double weight : options.class_weights) {
    require(weight >= 0 && std::isfinite(weight),
            "class_weight must be finite and not negative; got ", weight, ".");
  }
}

SolverOptions solver_options(const SvmOptions& options) {
  return {.tolerance = options.tolerance,
          .max_steps = options.max_iterations,
          .shrinking = options.shrinking};
}

std::vector<double> class_factors(const SvmOptions& options, std::span<const double> class_sizes) {
  std::vector<double> factors = options.class_weights;
  factors.resize(class_sizes.size(), 1.0);
  if (options.balance_classes) {
    const auto present = std::ranges::count_if(class_sizes, [](double size) { return size > 0; });
    const double mean =
        std::accumulate(class_sizes.begin(), class_sizes.end(), 0.0) / static_cast<double>(present);
    std::ranges::transform(class_sizes, factors.begin(),
                           [mean](double size) { return size > 0 ? mean / size : 0; });
  }
  return factors;
}

void check_class_count(std::size_t count) {
  require(count > 0, "Every row has zero weight: sample_weight and class_weight must leave 2 classes.");
  require(count > 1, "The number of classes must be 2 or more; got 1 class with a weight above zero.");
}

void pose_pair(std::span<const Index> points, std::size_t positives, std::span<const double> costs,
               double c, DualProblem& problem) {
  // Far past any margin that float64 resolves. It lets C be infinite without infinite multipliers.
  constexpr double largest_bound = 1e30;
  Dual& dual = problem.dual;
  dual.resize(points.size());
  problem.target.resize(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double bound = std::min(c, largest_bound) * costs[points[i]];
    problem.target[i] = i < positives ? 1 : -1;
    dual.lower[i] = i < positives ? 0 : -bound;
    dual.upper[i] = i < positives ? bound : 0;
  }
  problem.start_at_zero();
}

}  // namespace swarmsvm
